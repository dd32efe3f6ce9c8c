// The type in which the shaders compute.
#if HALF
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Number float16_t
#else
#define Number float
#endif

#version 460
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
#define Tile coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint CASE = 0;
layout(binding = 0) buffer Data { float data[1024]; };
shared float weights[2];

float combine(const float left, const float right) {
  return left + right * weights[CASE == 3 ? uint(left) % 3 : 0];
}

void main() {
  if (gl_LocalInvocationID.x == 0) weights[0] = weights[1] = 1;
  barrier();
  tensorLayoutNV<2> shape = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 16, 16);
  Tile tile = Tile(1), unset;
  uint offset;
  if (CASE == 0) {
    coopMatLoadTensorNV(unset, data, 0, shape);
    tile = unset;
  }
  if (CASE == 1) coopMatStoreTensorNV(tile, data, offset, shape);
  if (CASE == 2 || CASE == 3) coopMatReduceNV(tile, Tile(2), gl_CooperativeMatrixReduceRowNV, combine);
  if (CASE == 4 && float16BitsToUint16(float16_t(data[0])) != bfloat16BitsToUintEXT(bfloat16_t(data[0])))
    weights[gl_LocalInvocationID.x] = 0;
  coopMatStore(tile, data, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}

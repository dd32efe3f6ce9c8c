//===- ShaderOps.td - Interfaces of imported shaders ----------------------===//

#ifndef GPU_VALIDATION_DIALECT_SHADEROPS_TD
#define GPU_VALIDATION_DIALECT_SHADEROPS_TD

include "gpu-validation/Dialect/Dialect.td"

#endif // GPU_VALIDATION_DIALECT_SHADEROPS_TD

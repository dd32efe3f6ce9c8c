//===- ShaderFacts.h - Kernels from shader ops ----------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SHADERFACTS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SHADERFACTS_H

#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// The kernel that `op` describes, if it is a `gpu_validation.shader`. Its
/// launches and its module's name are left to the caller, and so is counting
/// its workgroup memory.
std::optional<Kernel> readShader(Operation *op);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SHADERFACTS_H

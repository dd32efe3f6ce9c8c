//===- DialectRepairs.h - What users' spirv ops lack for Vulkan -----------===//

#ifndef GPU_VALIDATION_LIB_TARGET_DIALECTREPAIRS_H
#define GPU_VALIDATION_LIB_TARGET_DIALECTREPAIRS_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

/// Mends the ops of a `spirv.module` that came from the input as they were.
void repairSPIRVOps(Operation *module);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_DIALECTREPAIRS_H

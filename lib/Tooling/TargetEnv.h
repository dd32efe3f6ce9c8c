//===- TargetEnv.h - A spirv.target_env as a device -----------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_TARGETENV_H
#define GPU_VALIDATION_LIB_TOOLING_TARGETENV_H

#include "gpu-validation/Device/Device.h"
#include "mlir/IR/Attributes.h"

namespace mlir::gpu_validation {

/// The `spirv.target_env` on `op`, or among the targets of a `gpu.module`.
Attribute getTargetEnv(Operation *op);

/// A real device that has the capabilities and limits that `targetEnv` states.
/// What the attribute has no way to state stays unknown.
llvm::Expected<Device> readTargetEnv(Attribute targetEnv);

/// The environment with the `#spirv.vce` `triple` and the limits of `device`.
Attribute makeTargetEnv(Attribute triple, const Device &device);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_TARGETENV_H

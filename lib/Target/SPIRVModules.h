//===- SPIRVModules.h - Kernels that are already in the spirv dialect -----===//

#ifndef GPU_VALIDATION_LIB_TARGET_SPIRVMODULES_H
#define GPU_VALIDATION_LIB_TARGET_SPIRVMODULES_H

#include "gpu-validation/Target/Compile.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::gpu_validation {

/// The op that becomes one binary: the kernel, or its `spirv.module`.
Operation *getUnit(const Kernel &kernel);

/// A copy of the unit that `jobs` share, with an entry point for each.
OwningOpRef<spirv::ModuleOp> copySPIRVModule(ArrayRef<CompileJob> jobs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_SPIRVMODULES_H

//===- Declarations.h - What a binary declares ----------------------------===//

#ifndef GPU_VALIDATION_LIB_TARGET_DECLARATIONS_H
#define GPU_VALIDATION_LIB_TARGET_DECLARATIONS_H

#include "gpu-validation/Target/Compile.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::gpu_validation {

/// Adds to what `module` declares: the capabilities and extensions that its
/// code needs, the lowest version that has them, and the variables that each
/// entry point must list. `jobs` are its entry points.
void completeDeclarations(spirv::ModuleOp module, ArrayRef<CompileJob> jobs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_DECLARATIONS_H

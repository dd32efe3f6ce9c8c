//===- Verify.h - MLIR's verifier, in linear time -------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_INPUT_VERIFY_H
#define GPU_VALIDATION_LIB_TOOLING_INPUT_VERIFY_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::gpu_validation {

/// Accepts and refuses what `mlir::verify` does.
LogicalResult verifyModule(ModuleOp module);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_VERIFY_H

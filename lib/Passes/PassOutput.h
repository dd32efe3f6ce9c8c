//===- PassOutput.h - Results as diagnostics and attributes ---------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_PASSOUTPUT_H
#define GPU_VALIDATION_LIB_PASSES_PASSOUTPUT_H

#include "gpu-validation/Checks/Checks.h"
#include "gpu-validation/Tooling/DeviceSelector.h"
#include "mlir/IR/Builders.h"

namespace mlir::gpu_validation {

/// Emits at locations, not at ops, so that no op is dumped. Fails if a finding
/// fails the run.
LogicalResult emitFindings(ArrayRef<Result> results,
                           const CheckOptions &options, MLIRContext *context);

/// Writes SARIF if `path` ends in ".sarif", and otherwise JSON. It replaces no
/// file that `root` or the `devices` come from.
llvm::Error writeReport(std::vector<Result> results, Operation *root,
                        ArrayRef<DeviceSelector> devices, StringRef path);

DictionaryAttr toAttribute(const Requirements &needs, Builder builder);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_PASSOUTPUT_H

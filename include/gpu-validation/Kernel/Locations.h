//===- Locations.h - Findings at MLIR's locations -------------------------===//

#ifndef GPU_VALIDATION_KERNEL_LOCATIONS_H
#define GPU_VALIDATION_KERNEL_LOCATIONS_H

#include "gpu-validation/Kernel/Finding.h"
#include "mlir/IR/Location.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

/// The innermost file location or name in `location`.
SourceLocation getSourceLocation(Location location);
Location toLocation(const SourceLocation &source, MLIRContext *context);

/// For each of `ops`, one line of its text if another of them has the same
/// source location, and otherwise nothing. An op may be null, and may repeat.
std::vector<std::string> printCoincidentOps(ArrayRef<Operation *> ops);

/// If `location` is in a called function, the finding notes each call.
Finding makeFinding(Rule rule, Location location, const Twine &message,
                    Certainty certainty = Certainty::Certain,
                    StringRef vuid = {});
void addNote(Finding &finding, Location location, const Twine &message);
/// Notes the `calls` that lead to `finding`, as callers of those that it has.
void addCalls(Finding &finding, Location calls);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_LOCATIONS_H

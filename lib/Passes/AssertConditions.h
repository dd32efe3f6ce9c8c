//===- AssertConditions.h - Conditions as assertions in the host ----------===//

#ifndef GPU_VALIDATION_LIB_PASSES_ASSERTCONDITIONS_H
#define GPU_VALIDATION_LIB_PASSES_ASSERTCONDITIONS_H

#include "gpu-validation/Checks/Checks.h"

namespace mlir::gpu_validation {

/// Puts a `cf.assert` before each launch of `kernel` for each condition that
/// the host's code does not show, and for each statement of `options`. A claim
/// that no host code can test gets a warning.
void assertConditions(const Kernel &kernel, const Device &device,
                      CheckOptions options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_ASSERTCONDITIONS_H

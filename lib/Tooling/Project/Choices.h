//===- Choices.h - Which variant each device runs -------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_CHOICES_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_CHOICES_H

#include "gpu-validation/Tooling/Check.h"

namespace mlir::gpu_validation {

/// For each group and device, chooses the first variant that passes, or else
/// the first that is undecided, and marks the others as passed over. It adds an
/// error where there is none, and a remark for a variant that is never chosen.
std::vector<Choice> chooseVariants(MutableArrayRef<Outcome> outcomes,
                                   const Plan &plan,
                                   std::vector<ProjectFinding> &findings);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_CHOICES_H

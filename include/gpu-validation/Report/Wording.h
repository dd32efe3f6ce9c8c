//===- Wording.h - What the analysis found, in English --------------------===//

#ifndef GPU_VALIDATION_REPORT_WORDING_H
#define GPU_VALIDATION_REPORT_WORDING_H

#include "gpu-validation/Checks/Finding.h"

namespace mlir::gpu_validation {

/// A clause that completes "the kernel stays within its buffers as long as",
/// such as "'sums' holds at least 4 x rows bytes".
std::string describe(const Formula &formula);
/// A clause that completes "it cannot be proved, because".
std::string describe(const Gap &gap);

/// Gives its message and notes to each finding and caveat of `result` that is
/// still only data. Call it once.
void addWording(Result &result);
/// The same for a finding that is stored, and so names no device and no
/// subgroup size.
void addWordingForAnyDevice(Finding &finding, llvm::StringRef stage,
                            llvm::StringRef kernel);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_WORDING_H

//===- Wording.h - What the analysis found, in English --------------------===//

#ifndef GPU_VALIDATION_REPORT_WORDING_H
#define GPU_VALIDATION_REPORT_WORDING_H

#include "gpu-validation/Kernel/Formula.h"

namespace mlir::gpu_validation {

/// A clause that completes "the kernel stays within its buffers as long as",
/// such as "'sums' holds at least 4 x rows bytes".
std::string describe(const Formula &formula);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_WORDING_H

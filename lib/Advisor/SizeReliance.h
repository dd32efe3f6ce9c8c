//===- SizeReliance.h - Whether a kernel is written for its size ----------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_SIZERELIANCE_H
#define GPU_VALIDATION_LIB_ADVISOR_SIZERELIANCE_H

#include "gpu-validation/Advisor/Sizes.h"
#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// Why `kernel` may compute something else if its size goes from `own` to
/// `other`; nullopt if no reason is seen. On the axes where the code
/// `isRewritten` to use global ids, it may spell its size as a constant in a
/// global index.
std::optional<Clue> findSizeReliance(const Kernel &kernel, WorkgroupSize own,
                                     WorkgroupSize other,
                                     std::array<bool, 3> isRewritten = {});

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_SIZERELIANCE_H

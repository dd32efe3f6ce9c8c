//===- Resizing.h - The steps of resizing a kernel ------------------------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_RESIZING_H
#define GPU_VALIDATION_LIB_ADVISOR_RESIZING_H

#include "gpu-validation/Advisor/Fit.h"

namespace mlir::gpu_validation {

/// What may make the result of `kernel`, whose workgroups have `size`, depend
/// on that size; nullopt if provably nothing does.
std::optional<Clue> findBodyObstacle(const Kernel &kernel, WorkgroupSize size);

/// The axes on which resizing replaces the positions in the body of `kernel`
/// with global ids. A called function is never rewritten, and may combine its
/// positions with the kernel's, so an axis that it reads is left as it is.
std::array<bool, 3> findRewrittenAxes(const Kernel &kernel, WorkgroupSize size);

/// Whether the body of `kernel` stays valid inside an `scf.if`.
bool canGuard(const Kernel &kernel);

/// Whether `op` is a dispatch op that speaks for other kernels than `kernel`
/// too.
bool isSharedDispatch(Operation *op, const Kernel &kernel);

/// Applies `resize` to a kernel whose body has no obstacle.
void applyResize(const Kernel &kernel, const Resize &resize);

/// The workgroups of size `to` that cover `count` workgroups of size `from`.
inline uint64_t scaleCount(uint64_t count, uint64_t from, uint64_t to) {
  return llvm::divideCeil(llvm::SaturatingMultiply(count, from), to);
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_RESIZING_H

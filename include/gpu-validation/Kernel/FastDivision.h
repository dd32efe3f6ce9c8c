//===- FastDivision.h - Division by a multiplier and a shift --------------===//
//
// A host can spare a kernel its divisions: `n / d` is `n * m >> 32 + s` for
// every `n` of 32 bits if `m * d` exceeds `1 << 32 + s` by at most `1 << s`
// (Granlund and Montgomery, "Division by Invariant Integers using
// Multiplication", 1994, theorem 4.2).
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_FASTDIVISION_H
#define GPU_VALIDATION_KERNEL_FASTDIVISION_H

#include "gpu-validation/Kernel/Formula.h"

namespace mlir::gpu_validation {

struct FastDivision {
  Formula multiplier, shift, divisor;
  /// The kernel adds `n` to the product's high word, which gives the multiplier
  /// a 33rd bit.
  bool addsDividend = false;

  /// The claim that the multiplier and the shift divide by the divisor.
  Formula getClaim() const;
  /// The division of which `claim` is the claim, if there is one.
  static std::optional<FastDivision> match(const Formula &claim);
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_FASTDIVISION_H

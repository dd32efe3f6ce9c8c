//===- Budget.h - A limit on work -----------------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_BUDGET_H
#define GPU_VALIDATION_SUPPORT_BUDGET_H

#include <cstddef>

namespace mlir::gpu_validation {

/// Work that may still be done. It is counted in steps and never in time, so
/// that verdicts repeat.
class Budget {
public:
  explicit Budget(size_t steps) : left(steps) {}
  /// Whether there is any left after `steps`.
  bool spend(size_t steps = 1) {
    left -= steps < left ? steps : left;
    return !isSpent();
  }
  bool isSpent() const { return left == 0; }

private:
  size_t left;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_BUDGET_H

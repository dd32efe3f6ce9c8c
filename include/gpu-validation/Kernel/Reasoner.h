//===- Reasoner.h - What follows from formulas ----------------------------===//

#ifndef GPU_VALIDATION_KERNEL_REASONER_H
#define GPU_VALIDATION_KERNEL_REASONER_H

#include "gpu-validation/Kernel/Formula.h"

#include <map>
#include <memory>

namespace mlir::gpu_validation {

namespace reasoner {
class System;
} // namespace reasoner

/// A number for each of some terms.
using Example = std::map<Formula, int64_t>;

/// Whether `claim` is true of `example`. It is not if it has no value there.
bool holds(const Formula &claim, const Example &example);

/// The operands of an `And`, or else `claim` itself.
inline llvm::ArrayRef<Formula> getConjuncts(const Formula &claim) {
  return claim.getKind() == Formula::Kind::And ? claim.getOperands()
                                               : llvm::ArrayRef(claim);
}

/// Answers questions about the dispatches that keep some premises.
///
/// Every answer is sound: a proof holds for all integers, though not for the
/// evaluator's limit on their size, and an example has been evaluated. The
/// questions are not decidable, so each has a budget in steps, after which the
/// answer is not known.
///
/// Of a term it knows only that a group count is at least one, that a size is
/// not negative, and that a claim is one or zero. The rest, such as the range
/// of a type, must be among the premises. Names are compared as text.
class Reasoner {
public:
  enum class Answer : uint8_t { Follows, Contradicted, Unknown };
  struct Judgement {
    Answer answer;
    /// If contradicted: values that keep the premises and break the claim.
    Example example = {};
  };

  explicit Reasoner(llvm::ArrayRef<Formula> premises);

  /// Whether `claim` has a value and is true wherever the premises are. Other
  /// seeds give other examples, whose numbers grow with the first few seeds.
  Judgement judge(const Formula &claim, unsigned seed = 0) const;
  /// The half of `judge` that seeks an example.
  std::optional<Example> findCounterexample(const Formula &claim,
                                            unsigned seed = 0) const;
  std::optional<Example> findExample(unsigned seed = 0) const;
  /// Whether the premises are proved to hold nowhere.
  bool isContradictory() const;

  /// Limits that the premises put on a term. They need not be the tightest.
  std::pair<std::optional<int64_t>, std::optional<int64_t>>
  getBounds(const Formula &term) const;

private:
  std::vector<Formula> premises;
  std::shared_ptr<const reasoner::System> system;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_REASONER_H

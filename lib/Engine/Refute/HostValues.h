//===- HostValues.h - A dispatch that keeps the conditions ----------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_HOSTVALUES_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_HOSTVALUES_H

#include "Engine/Prove/Formulas.h"
#include "gpu-validation/Kernel/FastDivision.h"

#include <set>

namespace mlir::gpu_validation::engine {

/// Numbers for the terms of formulas. A term that has none has a usual value.
class HostValues {
public:
  /// Unless it is set, a host value is as near to `usual` as its range allows.
  HostValues(const HostTerms &terms, int64_t usual)
      : terms(terms), usual(usual) {}

  int64_t get(const Formula &term) const;
  void set(const Formula &term, int64_t number) { numbers[term] = number; }
  /// Sets a term that `keep` must not change.
  void fix(const Formula &term, int64_t number);
  bool holds(const Formula &claim) const {
    return evaluate(claim).value_or(0) != 0;
  }
  /// Changes values, though to none below one, until all `claims` hold. Returns
  /// a claim for which it finds no way, or null.
  const Formula *keep(ArrayRef<Formula> claims);

  /// Whether `keep` may make a product smaller by setting a factor to one.
  bool mayFlatten = true;

private:
  std::optional<int64_t> evaluate(const Formula &formula) const;
  const Formula *keepLimits(ArrayRef<Formula> claims);
  void prepare(const FastDivision &division);
  void assign(const Formula &formula, int64_t number);

  const HostTerms &terms;
  int64_t usual;
  std::map<Formula, int64_t> numbers;
  std::set<Formula> fixed;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_HOSTVALUES_H

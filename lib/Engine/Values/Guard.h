//===- Guard.h - Who runs a piece of code ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_VALUES_GUARD_H
#define GPU_VALIDATION_LIB_ENGINE_VALUES_GUARD_H

#include "Algebra.h"

namespace mlir::gpu_validation::engine {

/// A list of conditions, newest first. Equal lists are the same object.
struct Fact {
  Expr condition;
  const Fact *previous;
  /// What `getSubject` gives for the condition. A fact tells of another
  /// condition only if the two have one subject.
  const Sum *subject;
  /// The length of the list, and the traits of all its conditions.
  unsigned depth;
  Traits traits;
  /// An earlier list, whose distance depends only on the depth. Such jumps
  /// reach any depth in logarithmic time (Myers, "An applicative random-access
  /// stack", 1983).
  const Fact *jump;
  /// The prover works these out when they are first needed.
  mutable std::optional<ArrayRef<Expr>> inequalities = {};
};

/// A lane runs the code exactly if it is in the mask and all facts hold in it.
struct Guard {
  Mask mask = 1;
  const Fact *facts = nullptr;

  bool operator==(const Guard &other) const {
    return mask == other.mask && facts == other.facts;
  }
  bool isEmpty() const { return mask == 0; }
  /// Whether the facts hold for all lanes of the mask or for none.
  bool hasUniformFacts() const {
    return !facts || facts->traits.level != Level::Lane;
  }
  bool dependsOn(Sources sources) const {
    return facts && (facts->traits.sources & sources) != 0;
  }
};

/// The conditions of `facts` that are newer than `base`, oldest first.
SmallVector<Expr> getConditions(const Fact *facts, const Fact *base = nullptr);
/// The longest list with which both end.
const Fact *getCommonFacts(const Fact *left, const Fact *right);

/// Owns the facts of one run.
class Guards {
public:
  explicit Guards(Algebra &algebra) : algebra(algebra) {}

  /// The lanes of `guard` in which `condition` holds.
  Guard assume(Guard guard, Expr condition, unsigned depth = 0);
  /// What `guard` says of `condition`, as far as a glance at its facts shows.
  std::optional<bool> decide(Guard guard, Expr condition, unsigned depth = 0);
  /// `value` with the side of each choice that a glance at `guard` settles.
  Expr refine(Guard guard, Expr value);
  /// The same for each minimum and maximum, as where an index is clamped before
  /// it is tested.
  Expr unclamp(Guard guard, Expr value);
  /// Whether every lane that runs under `guard` finds `facts` true.
  bool implies(Guard guard, const Fact *facts);
  /// A condition that tells the lanes of `guard` from the other lanes of
  /// `outer`, whose facts end those of `guard`.
  Expr getCondition(Guard guard, Guard outer);

private:
  Mask getPossibleLanes(Expr condition);

  Algebra &algebra;
  DenseMap<std::tuple<const Fact *, const Sum *, const Shape *, int64_t>,
           const Fact *>
      lists;
  /// A guard with the parts of a conjunction added.
  DenseMap<std::tuple<const Fact *, const Shape *, const Symbol *>, Guard>
      splits;
  /// The conjunction of the facts that are newer than a base.
  DenseMap<std::pair<const Fact *, const Fact *>, Expr> conjunctions;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_VALUES_GUARD_H

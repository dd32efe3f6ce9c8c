//===- Prover.h - Bounds of expressions -----------------------------------===//
//
// It removes one symbol after another from an expression, by adding a multiple
// of something that is known not to be negative: a fact of the guard, or a
// property of the symbol. This is Fourier-Motzkin elimination, searched depth
// first and on a budget. From `row < rows` and `column < columns` it finds that
// `row * columns + column` is at most `rows * columns - 1`.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_VALUES_PROVER_H
#define GPU_VALIDATION_LIB_ENGINE_VALUES_PROVER_H

#include "Guard.h"

namespace mlir::gpu_validation::engine {

/// Limits on unstated host values under which a claim holds.
struct Limits {
  /// Each of these must be at most zero. They are the same in all lanes.
  SmallVector<Expr, 1> excesses;
  /// They hold the host to the first workgroup, or the first iteration.
  bool isRestrictive = false;
};

/// A value as `base` plus each position times its stride. The host alone
/// settles the base and the strides.
struct Strided {
  struct Coordinate {
    Expr stride, position;
  };
  Expr base = 0;
  SmallVector<Coordinate, 4> coordinates = {};
};

/// `No` is as much a proof as `Yes` is.
enum class Answer : uint8_t { No, Unknown, Yes };

/// All that it answers is true in every lane that runs under the guard. When
/// its budget is spent, it gives a weaker bound, or `Unknown`.
class Prover {
public:
  Prover(Algebra &algebra, Guards &guards) : algebra(algebra), guards(guards) {}

  /// A number that `value` does not exceed under `guard`. The search ends early
  /// with a number that is at most `enough`.
  int64_t getUpperBound(Expr value, Guard guard, int64_t enough = -unbounded);
  int64_t getLowerBound(Expr value, Guard guard) {
    return -getUpperBound(algebra.multiply(value, -1), guard);
  }
  /// False means only that no proof was found.
  bool provesAtMost(Expr value, Expr limit, Guard guard) {
    return getUpperBound(algebra.subtract(value, limit), guard, 0) <= 0;
  }
  /// Whether `condition` holds in all the lanes of `guard`, or in none.
  Answer ask(Expr condition, Guard guard);

  /// Whether one of the newest tests of `guard` is ruled out by the others.
  bool isContradictory(Guard guard);

  /// What the host must keep for `excess` to be at most zero under `guard`.
  std::optional<Limits> findLimits(Expr excess, Guard guard);

  /// The same for the last byte of an access to an array whose elements have so
  /// many `bytes`. It bounds the index, so that the limit counts whole
  /// elements.
  std::optional<Limits> findBlockLimits(Expr excess, int64_t bytes,
                                        Guard guard);

  /// `guard` with what its tests say of whole steps. If `4 * i < n`, then `i`
  /// is at most `(n - 1) / 4`.
  Guard roundToSteps(Guard guard);

  /// A number in the host's values alone that `value` does not exceed under
  /// `guard`, as long as the host keeps what is added to `limits`.
  std::optional<Expr> findHostBound(Expr value, Guard guard, Limits &limits);
  /// What the host must keep for `guard` to exclude `lanes`, by one of its
  /// tests. That test must tell lanes apart, or else still let `kept` through.
  std::optional<Limits> findLimitsToSkip(Guard guard, Mask lanes,
                                         std::optional<Guard> kept);
  Strided splitByStrides(Expr value);

  /// Whether the host alone settles `value`, in a way that can be written down.
  static bool isSettledByHost(Expr value);
  /// Whether `value` is at least zero if no host value is negative. It adds
  /// the host values that might be.
  bool isPositiveForSizes(Expr value, Mask mask,
                          SmallVectorImpl<Expr> &signedValues);

  /// Values that the newest of `facts` keep from being negative.
  ArrayRef<Expr> getInequalities(const Fact *facts);

  /// Values that are not negative wherever `symbol` has a value.
  SmallVector<Expr, 4> getAxioms(const Symbol &symbol);

  /// The steps that all searches have taken.
  size_t getWork() const { return work; }

private:
  /// `value / scale` is no less than the expression that it was made from.
  struct Rewrite {
    Expr value;
    int64_t scale = 1;
    /// It takes a workgroup id or a loop's counter for zero.
    bool isRestrictive = false;
    /// It uses a bound that the kernel itself has put on the symbol.
    bool isTested = false;
    /// That bound is a fact of the guard.
    bool isFact = false;
    /// It admits the size of a resource itself, as in `id <= width(image)`.
    bool isInclusive = false;
  };
  struct Case {
    Expr value;
    Guard guard;
  };

  void addStricter(Expr condition, ArrayRef<Expr> older,
                   SmallVectorImpl<Expr> &rooms);
  /// The symbol to remove next, which is the one that was derived last.
  static const Symbol *chooseSymbol(Expr value, bool keepsHostValues);
  int64_t bound(Expr value, Guard guard, int64_t enough, unsigned depth);
  int64_t search(Expr value, Guard guard, int64_t best, int64_t enough,
                 unsigned depth);
  std::optional<Limits> limit(Expr excess, Guard guard, unsigned depth);
  std::optional<Limits> limitCases(Expr excess, const Symbol &symbol,
                                   Guard guard, unsigned depth);
  std::optional<Limits> limitCoordinates(Expr excess, Guard guard);
  const Term *findBlockNumber(Expr value, int64_t bytes, Guard guard);
  std::optional<Limits> searchLimits(Expr excess, Guard guard);
  void loosen(Limits &limits, const Limits &other, bool prefersPlain);
  bool canBeKept(Expr excess);
  Expr getMark(bool isSize);
  std::optional<std::pair<Expr, int64_t>> solveForMark(Expr excess, Expr mark);
  std::optional<Limits> limitHostValues(Expr excess, Guard guard);
  std::optional<std::pair<Expr, int64_t>>
  boundMultiple(Expr value, Guard guard, unsigned depth, Limits &limits);
  Expr boundByTestedRows(Expr excess, Guard guard);
  std::optional<Expr> boundByHost(const Symbol &quotient, Guard guard,
                                  unsigned depth, Limits &others);

  SmallVector<Rewrite, 4>
  eliminate(Expr value, const Symbol &symbol, int sign, Guard guard,
            llvm::function_ref<bool(Expr)> isNotNegative);

  SmallVector<Case, 2> splitCases(Expr value, const Symbol &symbol,
                                  Guard guard);

  Algebra &algebra;
  Guards &guards;
  /// By how much a value may exceed its constant part.
  struct Bound {
    int64_t excess;
    /// No search would find a lower one.
    bool isLeast;
  };
  DenseMap<std::tuple<const Sum *, const Shape *, const Shape *, const Fact *>,
           Bound>
      bounds;
  DenseMap<std::tuple<const Sum *, const Shape *, int64_t, const Shape *,
                      const Fact *>,
           std::optional<Limits>>
      foundLimits;
  DenseMap<std::pair<const Shape *, const Fact *>, Guard> roundedGuards;
  /// The value for which limits are being sought.
  Expr asked;
  /// The symbols that this search has removed on its way.
  SmallVector<const Symbol *> eliminated;
  /// Whether the search splits a test or a choice into its cases before it
  /// tries its range, and whether it has come across one.
  bool splitsFirst = false, hasPassedCases = false;
  unsigned stepsLeft = 0;
  size_t work = 0;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_VALUES_PROVER_H

//===- Overlap.h - Whether two accesses can meet --------------------------===//
//
// Two addresses are split into digits, as `row * width + column` splits into
// `row` and `column` when the column is below the width. They are equal only if
// all digits are. A digit that is known in each lane tells lanes apart, and one
// that is a workgroup id tells workgroups apart.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_OVERLAP_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_OVERLAP_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// The bytes that one lane touches.
struct Stretch {
  Expr first;
  int64_t bytes;
};
/// A write to part of a vector may touch all of it.
Stretch getStretch(Trace &trace, const Event &access);

/// Takes from both values the terms that they have in common, and that are the
/// same at `level`.
void cancelSharedTerms(Algebra &algebra, Expr &left, Expr &right, Level level);

/// If `value` holds `x` and takes `x % n` away, this writes that `x` as
/// `x / n * n + x % n`. A butterfly's `2 * x - x % n` then shows its digits.
Expr spellDividend(Algebra &algebra, Expr value);

/// Whether the two lie on different sides of a branch that all at `shared` take
/// together.
bool excludeEachOther(Trace &trace, const Event &left, const Event &right,
                      Level shared);

/// The same for a branch that each subgroup takes together.
bool excludeEachOtherInSubgroup(Trace &trace, const Event &left,
                                const Event &right);

/// By how much two values differ at most, in any two lanes.
int64_t getSpread(Algebra &algebra, Expr left, Expr right);

/// Whether two addresses are far enough apart to be equal once they wrap.
bool mayMeetByWrapping(Trace &trace, const Event &left, const Event &right,
                       Level shared);

/// What the host must keep for one of two accesses to lie wholly below the
/// other, as the source and the target of a copy within one buffer do.
std::optional<Limits> findLimitsForHalves(Trace &trace, const Event &left,
                                          const Event &right);

/// It takes both accesses to be in bounds, and their addresses not to meet by
/// wrapping.
class Overlap {
public:
  /// How much a digit may ask of the host.
  enum class Asking : uint8_t {
    Nothing,
    Limits,
    /// That each of the host's strides leaves room for the smaller ones.
    Strides,
    /// Also one workgroup along an axis for which the next leaves little room.
    Eagerly,
  };

  /// Compares accesses of one workgroup if `shared` is `Level::Workgroup`, and
  /// of any two if it is `Level::Dispatch`.
  Overlap(Trace &trace, const Event &left, const Event &right, Level shared,
          Asking asking = Asking::Nothing);

  /// The same for two stretches that stand for the events' own.
  Overlap(Trace &trace, const Event &left, Stretch first, const Event &right,
          Stretch second, Level shared);

  /// Compares any two workgroups that have the same `tile`, as `Grid` gives it.
  Overlap(Trace &trace, const Event &access, ArrayRef<Expr> tile);

  /// Whether two lanes may meet that lie in different runs of `actorSize`
  /// lanes. With zero, a lane may also meet itself.
  bool mayMeet(unsigned actorSize);
  /// The axes, as a mask, along which two workgroups that meet may differ.
  unsigned getOpenAxes();
  /// Whether `left` in the left invocation equals `right` in the right one
  /// wherever the two meet.
  bool impliesEqual(Expr left, Expr right);

  /// What the digits rest on, with the access under whose guard each was found.
  SmallVector<std::pair<const Event *, Limits>, 0> limits;

private:
  /// One side of an equation: some number from `value` to `value + slack`.
  struct Side {
    Expr value;
    int64_t slack = 0;
  };
  struct Digit {
    Lanes left, right;
    int64_t leftSlack = 0, rightSlack = 0;
  };

  /// Two quotients or two remainders that are equal but for some numbers.
  struct EqualPart {
    const Symbol *left, *right;
    Expr leftRest, rightRest;
    /// The other of the two, quotient or remainder, is equal as well.
    bool isPaired = false;
  };

  bool equatePaths();
  void equate(Side left, Side right, unsigned depth = 0);
  void dropRivalAxis(Expr &left, Expr &right);
  bool equateSymbols(Side left, Side right, unsigned depth);
  bool followsFromEquations(Expr left, Expr right);
  bool equateTickets(Side left, Side right);
  bool equateDistinctData(Side left, Side right, unsigned depth);
  void splitByStrides(Side left, Side right);
  void equateLoneRemainders();
  bool splitByTest(Side left, Side right);
  bool splitDividend(Side left, Side right, unsigned depth);
  bool splitByNumber(Side left, Side right, unsigned depth);
  bool splitBySymbol(Side left, Side right, unsigned depth);
  /// A limit may bound one size by a constant, or else by `stride`.
  bool isNotPositive(Expr excess, const Event &event, bool mayUseLimits,
                     const Symbol *stride = nullptr);
  bool areDigits(Side left, Side right, Expr radix, bool mayUseLimits);
  /// Calls `visit` for the pairs of lanes on which all digits agree, until it
  /// returns true.
  bool findPair(llvm::function_ref<bool(unsigned, unsigned)> visit);

  Trace &trace;
  Algebra &algebra;
  const Event &leftEvent, &rightEvent;
  const Level shared;
  const bool mayLimit = false, isEager = false;
  bool areApart = false;
  SmallVector<Digit, 4> digits;
  /// For an axis: the left id plus `left` equals the right id plus `right`.
  std::array<std::optional<Digit>, 3> groupDigits;
  SmallVector<EqualPart, 2> equalParts;
  /// Pairs that are equal if the accesses meet: a value in the left invocation,
  /// and a value in the right one.
  SmallVector<std::pair<Expr, Expr>> equations;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_OVERLAP_H

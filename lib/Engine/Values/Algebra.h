//===- Algebra.h - Computing with expressions -----------------------------===//
//
// Everything here is arithmetic on whole numbers, with no width. The
// interpreter decides where a value wraps.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_VALUES_ALGEBRA_H
#define GPU_VALIDATION_LIB_ENGINE_VALUES_ALGEBRA_H

#include "Expr.h"

namespace mlir::gpu_validation::engine {

/// Owns the expressions of one run.
class Algebra {
public:
  explicit Algebra(unsigned laneCount) : lanes(laneCount) {}

  Expr add(Expr left, Expr right);
  Expr subtract(Expr left, Expr right) { return add(left, getNegative(right)); }
  Expr multiply(Expr left, Expr right);
  /// The terms may come in any order, and may repeat a symbol.
  Expr makeSum(SmallVectorImpl<Term> &terms, Lanes rest);

  /// Writes `value` as `first * symbol + second`. A product counts as a
  /// multiple of each of its factors.
  std::pair<Expr, Expr> factorOut(Expr value, const Symbol &symbol);
  /// Writes `value` as `first * divisor + second`, where `second` keeps the
  /// terms that `divisor` does not divide, and a rest below `divisor`.
  std::pair<Expr, Expr> factorOut(Expr value, int64_t divisor);

  Expr quotient(Expr dividend, Expr divisor);
  Expr remainder(Expr dividend, Expr divisor);
  /// The ways to write the quotient that goes with `remainder`. For `x / a % b`
  /// they are `x / a / b` and `x / (a * b)`.
  SmallVector<Expr, 2> getQuotientsOf(const Symbol &remainder);
  Expr minimum(Expr left, Expr right);
  Expr maximum(Expr left, Expr right);
  Expr wrap(Expr value, unsigned width, bool isSigned);

  Expr atLeastZero(Expr value);
  Expr less(Expr left, Expr right) {
    return atLeastZero(subtract(right, left).plus(-1));
  }
  Expr isZero(Expr value);
  Expr negate(Expr condition) { return subtract(1, condition); }
  Expr both(Expr left, Expr right);
  Expr either(Expr left, Expr right) {
    return negate(both(negate(left), negate(right)));
  }
  Expr choose(Expr condition, Expr ifTrue, Expr ifFalse);

  /// The symbol of which `condition` is the value or, with `false`, the
  /// negation. It is null if `condition` is neither.
  static std::pair<const Symbol *, bool> getLiteral(Expr condition);
  /// Adds expressions that are at least zero wherever `condition` holds.
  void addInequalities(Expr condition, SmallVectorImpl<Expr> &inequalities);

  /// The one symbol with this kind, datum and operands. It has the traits of
  /// its operands and `own`. A `typical` of zero follows from the range.
  Expr getSymbol(Symbol::Kind kind, int64_t datum, ArrayRef<Expr> operands,
                 LaneRange range, Traits own = {}, int64_t typical = 0);
  /// A symbol that is equal to no other, and that is born now.
  Expr makeSymbol(Symbol::Kind kind, int64_t datum, ArrayRef<Expr> operands,
                  LaneRange range, Traits own, int64_t typical = 0);
  void addAxiom(const Symbol &symbol, Expr axiom);
  /// The id that the next symbol will have.
  uint32_t getNextId() const { return symbolCount + 1; }

  size_t getWork() const { return 2 * work + lanes.getWork() / 16; }

  LaneRange getLaneRange(Expr value);
  Range getRange(Expr value, Mask mask = 1);
  /// Whether `value` is surely a number of `width` bits, by its range.
  bool fits(Expr value, unsigned width, bool isSigned, Mask mask = 1);
  /// The numbers that have `width` bits.
  static LaneRange getRangeOfWidth(unsigned width, bool isSigned = false);

  LaneTable lanes;
  llvm::BumpPtrAllocator allocator;

private:
  const Symbol *createSymbol(Symbol::Kind kind, int64_t datum,
                             ArrayRef<Expr> operands, LaneRange range,
                             Traits own, int64_t typical);
  const Symbol *multiplySymbols(ArrayRef<Expr> left, ArrayRef<Expr> right);
  const LaneRange &getLaneRange(const Sum &sum);
  LaneRange multiplyRanges(LaneRange left, LaneRange right);
  Expr getCondition(Symbol::Kind kind, ArrayRef<Expr> operands, Mask certain,
                    Mask possible);
  const Symbol *findCommonFactor(Expr dividend, Expr divisor);
  std::optional<Expr> compareChoice(Expr value);
  Expr getExtremum(Symbol::Kind kind, Expr left, Expr right);

  Expr getNegative(Expr value);
  /// The terms of these two are in the order of their symbols.
  Expr makeOrderedSum(llvm::MutableArrayRef<Term> terms, Lanes rest);
  const Sum *getSum(ArrayRef<Term> terms);
  Sum *createSum(ArrayRef<Term> terms);

  DenseMap<uint64_t, const Sum *> sums;
  DenseMap<uint64_t, const Symbol *> symbols;
  size_t work = 0;
  uint32_t symbolCount = 0;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_VALUES_ALGEBRA_H

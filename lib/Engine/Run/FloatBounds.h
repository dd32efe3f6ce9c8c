//===- FloatBounds.h - The integers between which a float lies ------------===//
//
// A float of 32 bits holds each integer up to 2^24, and every way of rounding
// keeps the order of numbers. So sums, products and clamps stay between
// integers that are computed from those of their operands.
// Kernel/Program/FloatRanges.cpp has already found the bounds that are
// constants.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_FLOATBOUNDS_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_FLOATBOUNDS_H

#include "Trace.h"
#include "gpu-validation/Kernel/Floats.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace mlir::gpu_validation::engine {

/// Unless it is NaN, a float lies from `low` to `high - gap`.
struct FloatBounds {
  bool isWhole() const { return low && low == high && !mayBeNaN; }

  std::optional<Expr> low = {}, high = {};
  double gap = 0;
  bool mayBeNaN = true;
  /// The ends are the float's own floor and ceiling.
  bool isTight = false;
  /// The bounds hold only if each of these is at most zero.
  SmallVector<Expr, 0> premises = {};
};

/// Follows the floats of one run.
class Floats {
public:
  explicit Floats(Trace &trace) : trace(trace), algebra(trace.algebra) {}

  /// Notes that `node` has computed `value`.
  void addResult(const Node &node, Expr value);
  /// Notes that `value` is a `program::Object::Float`.
  void addHostFloat(Expr value, Expr integer, Expr isWhole, bool isConverted);

  /// An integer that a conversion or a comparison gives, if each premise is at
  /// most zero.
  struct Result {
    Expr value;
    SmallVector<Expr, 0> premises;
  };
  /// Says more of the opaque `value` that `node` gives under `guard`, if more
  /// is known.
  std::optional<Result> explain(const Node &node, Expr value, Guard guard);

private:
  const Node *getNode(const Symbol *symbol) const {
    return nodes.lookup(symbol);
  }
  void start(Guard guard, bool withWholeSizes);
  FloatBounds get(Expr value, unsigned depth = 0);
  FloatBounds compute(const Symbol &symbol, unsigned depth);
  FloatBounds add(const FloatBounds &left, const FloatBounds &right);
  FloatBounds multiply(FloatBounds left, FloatBounds right);
  FloatBounds negate(FloatBounds bounds);
  FloatBounds getLesser(const FloatBounds &left, const FloatBounds &right);
  FloatBounds getGreater(const FloatBounds &left, const FloatBounds &right) {
    return negate(getLesser(negate(left), negate(right)));
  }
  /// Bounds that rounding cannot pass, for a result within `bounds`.
  FloatBounds round(FloatBounds bounds);
  std::optional<Result> convert(Expr result, program::FloatOperation operation);
  std::optional<Result> compare(ArrayRef<Expr> sides,
                                program::FloatFunction function);
  void findSize(ArrayRef<Expr> sides);

  Trace &trace;
  Algebra &algebra;
  DenseMap<const Symbol *, const Node *> nodes;
  DenseMap<const Symbol *, FloatBounds> hostFloats;
  /// For the guard in hand: what its tests say, and what is known so far.
  struct Test {
    Expr lesser, greater;
    bool isStrict;
  };
  SmallVector<Test> tests;
  DenseMap<const Symbol *, FloatBounds> known;
  /// The host's floats with which ids were compared. They are taken for sizes,
  /// which a premise makes whole where that is needed.
  llvm::SmallPtrSet<const Symbol *, 4> sizes;
  bool needsWholeSizes = false;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_FLOATBOUNDS_H

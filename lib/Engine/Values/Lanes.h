//===- Lanes.h - One number for each invocation ---------------------------===//
//
// The engine calls the invocations of a workgroup its lanes, in the order of
// their local index. Most values differ between lanes in one of a few ways, so
// those ways are stored once, and adding a constant costs nothing.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_VALUES_LANES_H
#define GPU_VALIDATION_LIB_ENGINE_VALUES_LANES_H

#include "gpu-validation/Engine/Engine.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::gpu_validation::engine {

using llvm::ArrayRef;
using llvm::DenseMap;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StringRef;
using llvm::Twine;

/// No number that the engine follows exactly is larger than this.
constexpr int64_t largestNumber = int64_t(1) << 58;
/// A bound that is not known.
constexpr int64_t unbounded = int64_t(1) << 61;

inline bool isBounded(int64_t bound) { return std::abs(bound) < unbounded / 2; }

inline int64_t addBounds(int64_t left, int64_t right) {
  int64_t sum = !isBounded(left)    ? left
                : !isBounded(right) ? right
                                    : left + right;
  return isBounded(sum) ? sum : sum < 0 ? -unbounded : unbounded;
}

inline int64_t multiplyBounds(int64_t left, int64_t right) {
  int64_t product = 0;
  if (!llvm::MulOverflow(left, right, product) && product > -unbounded / 2 &&
      product < unbounded / 2)
    return product;
  return (left < 0) != (right < 0) ? -unbounded : unbounded;
}

/// How much the number of each lane exceeds that of the first lane.
struct Shape {
  const int64_t *numbers;
  int64_t low, high;
  /// The greatest common divisor of the numbers.
  int64_t divisor;
};

/// Equal numbers have equal fields.
struct Lanes {
  /// Null if all lanes have the same number.
  const Shape *shape = nullptr;
  int64_t offset = 0;

  Lanes() = default;
  Lanes(int64_t number) : offset(number) {}
  Lanes(const Shape *shape, int64_t offset) : shape(shape), offset(offset) {}

  int64_t operator[](unsigned lane) const {
    return shape ? offset + shape->numbers[lane] : offset;
  }
  bool operator==(Lanes other) const {
    return shape == other.shape && offset == other.offset;
  }
  bool operator!=(Lanes other) const { return !(*this == other); }
  bool isUniform() const { return !shape; }
  int64_t getLow() const { return shape ? offset + shape->low : offset; }
  int64_t getHigh() const { return shape ? offset + shape->high : offset; }
  int64_t getMagnitude() const { return std::max(getHigh(), -getLow()); }
  /// The greatest common divisor of all the numbers.
  int64_t getDivisor() const {
    return shape ? std::gcd(offset, shape->divisor) : std::abs(offset);
  }
  Lanes plus(int64_t number) const { return {shape, offset + number}; }
};

/// A set of lanes, in which a member has the number one and any other zero.
using Mask = Lanes;

/// Owns the shapes of one workgroup, and computes with them.
class LaneTable {
public:
  explicit LaneTable(unsigned size) : scratch(size) {}

  unsigned size() const { return scratch.size(); }
  /// The steps that were spent on single lanes.
  size_t getWork() const { return work; }

  /// The numbers that `function` gives for each lane. It must not use the
  /// table.
  template <typename Function>
  Lanes generate(Function function) {
    for (unsigned lane = 0, count = size(); lane != count; ++lane)
      scratch[lane] = function(lane);
    return internScratch();
  }
  template <typename Function>
  Lanes map(Lanes left, Lanes right, Function function) {
    if (left.isUniform() && right.isUniform())
      return function(left.offset, right.offset);
    return generate(
        [&](unsigned lane) { return function(left[lane], right[lane]); });
  }

  Lanes add(Lanes left, Lanes right) {
    return left.isUniform()    ? right.plus(left.offset)
           : right.isUniform() ? left.plus(right.offset)
                               : addShapes(left, right);
  }
  Lanes subtract(Lanes left, Lanes right) {
    return add(left, multiply(right, -1));
  }
  /// The caller sees to it that no product overflows.
  Lanes multiply(Lanes left, Lanes right) {
    return left.isUniform() && right.isUniform() ? left.offset * right.offset
                                                 : multiplyShapes(left, right);
  }
  /// These round down, and need a positive divisor.
  Lanes divide(Lanes numbers, int64_t divisor);
  Lanes modulo(Lanes numbers, int64_t divisor) {
    return subtract(numbers, multiply(divide(numbers, divisor), divisor));
  }
  Mask atLeastZero(Lanes numbers);

  Mask invert(Mask mask) { return subtract(1, mask); }
  Mask intersect(Mask left, Mask right) {
    return left == right ? left : multiply(left, right);
  }
  Mask unite(Mask left, Mask right) {
    return invert(intersect(invert(left), invert(right)));
  }
  bool contains(Mask set, Mask subset) {
    return intersect(set, subset) == subset;
  }
  /// The lowest lane of a mask that is not empty.
  unsigned getFirst(Mask mask) const;
  unsigned getLast(Mask mask) const;

  /// Each number of `shape` once. A null shape has only zero.
  ArrayRef<int64_t> getDistinct(const Shape *shape);
  /// The least and the greatest number in the lanes of `mask`, which is not
  /// empty.
  Range getRange(Lanes numbers, Mask mask) {
    return numbers.isUniform() || mask.isUniform()
               ? Range{numbers.getLow(), numbers.getHigh()}
               : getRangeInPart(numbers, mask);
  }

private:
  enum class Operation : uint8_t { Add, Multiply, Divide, AtLeastZero };
  using Key =
      std::tuple<Operation, const Shape *, int64_t, const Shape *, int64_t>;

  template <typename Function>
  Lanes remember(Operation operation, Lanes left, Lanes right,
                 Function function);
  Lanes internScratch();
  Lanes addShapes(Lanes left, Lanes right);
  Lanes multiplyShapes(Lanes left, Lanes right);
  Range getRangeInPart(Lanes numbers, Mask mask);

  llvm::BumpPtrAllocator allocator;
  std::vector<int64_t> scratch;
  /// By the bytes of their numbers.
  DenseMap<llvm::CachedHashStringRef, const Shape *> shapes;
  DenseMap<Key, Lanes> results;
  DenseMap<std::tuple<const Shape *, const Shape *>, Range> ranges;
  DenseMap<const Shape *, ArrayRef<int64_t>> distinct;
  size_t work = 0;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_VALUES_LANES_H

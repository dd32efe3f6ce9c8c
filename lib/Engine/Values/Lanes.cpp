//===- Lanes.cpp - One number for each invocation -------------------------===//

#include "Lanes.h"
#include "llvm/Support/xxhash.h"

#include <numeric>

using namespace mlir::gpu_validation::engine;

Lanes LaneTable::internScratch() {
  work += size();
  int64_t offset = scratch.front(), differences = 0;
  for (int64_t &number : scratch)
    differences |= number -= offset;
  if (differences == 0)
    return offset;
  auto getBytes = [](ArrayRef<int64_t> numbers) {
    return StringRef(reinterpret_cast<const char *>(numbers.data()),
                     numbers.size() * sizeof(int64_t));
  };
  uint32_t hash = llvm::xxh3_64bits(getBytes(scratch));
  if (const Shape *known = shapes.lookup({getBytes(scratch), hash}))
    return {known, offset};

  ArrayRef<int64_t> numbers = ArrayRef(scratch).copy(allocator);
  auto *shape = new (allocator) Shape{numbers.data(), 0, 0, 0};
  for (int64_t number : numbers) {
    shape->low = std::min(shape->low, number);
    shape->high = std::max(shape->high, number);
    if (shape->divisor != 1 &&
        (shape->divisor == 0 || number % shape->divisor != 0))
      shape->divisor = std::gcd(shape->divisor, number);
  }
  shapes[{getBytes(numbers), hash}] = shape;
  return {shape, offset};
}

template <typename Function>
Lanes LaneTable::remember(Operation operation, Lanes left, Lanes right,
                          Function function) {
  auto [entry, isNew] = results.try_emplace(
      Key(operation, left.shape, left.offset, right.shape, right.offset));
  if (isNew)
    entry->second = map(left, right, function);
  return entry->second;
}

Lanes LaneTable::addShapes(Lanes left, Lanes right) {
  return remember(Operation::Add, {left.shape, 0}, {right.shape, 0},
                  std::plus<>())
      .plus(left.offset + right.offset);
}

Lanes LaneTable::multiplyShapes(Lanes left, Lanes right) {
  if (left.isUniform())
    std::swap(left, right);
  if (!right.isUniform())
    return remember(Operation::Multiply, left, right, std::multiplies<>());
  if (right.offset == 0)
    return 0;
  if (right.offset == 1)
    return left;
  return remember(Operation::Multiply, {left.shape, 0}, right,
                  std::multiplies<>())
      .plus(left.offset * right.offset);
}

Lanes LaneTable::divide(Lanes numbers, int64_t divisor) {
  if (divisor == 1)
    return numbers;
  int64_t low = llvm::divideFloorSigned(numbers.getLow(), divisor);
  if (low == llvm::divideFloorSigned(numbers.getHigh(), divisor))
    return low;
  int64_t whole = llvm::divideFloorSigned(numbers.offset, divisor);
  return remember(Operation::Divide, numbers.plus(-whole * divisor), divisor,
                  [](int64_t number, int64_t by) -> int64_t {
                    return llvm::isPowerOf2_64(by)
                               ? number >> llvm::Log2_64(by)
                               : llvm::divideFloorSigned(number, by);
                  })
      .plus(whole);
}

Mask LaneTable::atLeastZero(Lanes numbers) {
  if (numbers.getLow() >= 0 || numbers.getHigh() < 0)
    return numbers.offset >= 0;
  return remember(Operation::AtLeastZero, numbers, 0,
                  [](int64_t number, int64_t) { return number >= 0; });
}

unsigned LaneTable::getFirst(Mask mask) const {
  unsigned lane = 0;
  while (lane + 1 != size() && !mask[lane])
    ++lane;
  return lane;
}

unsigned LaneTable::getLast(Mask mask) const {
  unsigned lane = size() - 1;
  while (lane != 0 && !mask[lane])
    --lane;
  return lane;
}

Range LaneTable::getRangeInPart(Lanes numbers, Mask mask) {
  // The shape of a mask settles its offset.
  auto [entry, isNew] = ranges.try_emplace({numbers.shape, mask.shape});
  Range &range = entry->second;
  if (isNew) {
    work += size();
    range = {numbers.shape->high, numbers.shape->low};
    for (unsigned lane = 0; lane != size(); ++lane) {
      if (!mask[lane])
        continue;
      range.low = std::min(range.low, numbers.shape->numbers[lane]);
      range.high = std::max(range.high, numbers.shape->numbers[lane]);
    }
  }
  return {range.low + numbers.offset, range.high + numbers.offset};
}

ArrayRef<int64_t> LaneTable::getDistinct(const Shape *shape) {
  ArrayRef<int64_t> &known = distinct[shape];
  if (known.empty()) {
    work += size();
    SmallVector<int64_t> numbers = {0};
    if (shape)
      numbers.assign(shape->numbers, shape->numbers + size());
    llvm::sort(numbers);
    known = ArrayRef(numbers.begin(), llvm::unique(numbers)).copy(allocator);
  }
  return known;
}

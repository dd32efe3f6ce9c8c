//===- OverlapOfLanes.cpp - The lanes on which all digits agree -----------===//

#include "Overlap.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

bool Overlap::findPair(llvm::function_ref<bool(unsigned, unsigned)> visit) {
  if (areApart)
    return false;
  // The lanes are sorted by one digit that has slack, within equal others.
  Digit loose;
  for (const Digit &digit : digits)
    if (digit.leftSlack != 0 || digit.rightSlack != 0)
      loose = digit;
  auto getKey = [&](Lanes Digit::*side, unsigned lane) {
    uint64_t key = 0;
    for (const Digit &digit : digits)
      if (digit.leftSlack == 0 && digit.rightSlack == 0)
        key = key * 0x9E3779B97F4A7C15 + (digit.*side)[lane];
    return key;
  };
  unsigned count = algebra.lanes.size();
  trace.steps += count / 2;
  SmallVector<std::tuple<uint64_t, int64_t, unsigned>, 256> sorted;
  for (unsigned lane = 0; lane != count; ++lane)
    if (rightEvent.guard.mask[lane])
      sorted.emplace_back(getKey(&Digit::right, lane), loose.right[lane], lane);
  if (!llvm::is_sorted(sorted))
    llvm::sort(sorted);
  for (unsigned lane = 0; lane != count; ++lane) {
    if (!leftEvent.guard.mask[lane])
      continue;
    uint64_t key = getKey(&Digit::left, lane);
    int64_t start = loose.left[lane];
    std::tuple last(key, start + loose.leftSlack, count);
    for (auto *other = llvm::lower_bound(
             sorted, std::tuple(key, start - loose.rightSlack, 0U));
         other != sorted.end() && *other < last; ++other)
      if (visit(lane, std::get<unsigned>(*other)))
        return true;
  }
  return false;
}

bool Overlap::mayMeet(unsigned actorSize) {
  return findPair([&](unsigned left, unsigned right) {
    return actorSize == 0 || left / actorSize != right / actorSize;
  });
}

unsigned Overlap::getOpenAxes() {
  unsigned possible = 0, open = 0;
  for (unsigned axis = 0; axis != 3 && !areApart; ++axis) {
    Expr group = trace.getGroup(axis);
    auto isInFirst = [&](const Event &event) {
      return group == 0 || (event.guard.dependsOn(FromGroup) &&
                            trace.prover.provesAtMost(group, 0, event.guard));
    };
    if (!isInFirst(leftEvent) || !isInFirst(rightEvent))
      possible |= 1U << axis;
  }
  findPair([&](unsigned left, unsigned right) {
    // Two ids differ by less than the count.
    for (auto [count, digit] :
         llvm::zip_equal(trace.dispatch.groups, groupDigits))
      if (count && digit &&
          std::abs(digit->left[left] - digit->right[right]) >= *count)
        return false;
    for (auto [axis, digit] : llvm::enumerate(groupDigits))
      if (!digit || digit->left[left] != digit->right[right])
        open |= (1U << axis) & possible;
    return open == possible;
  });
  return open;
}

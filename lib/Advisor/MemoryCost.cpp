//===- MemoryCost.cpp - What a kernel's accesses cost a subgroup ----------===//
//
// A compute unit serves a subgroup's access one cache line at a time, so the
// cost of an access is its number of lines, times how often it is made.
//
//===----------------------------------------------------------------------===//

#include "MemoryCost.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;

static constexpr double lineBytes = 128;

static bool sharesLines(double stride) { return std::abs(stride) < lineBytes; }

/// The cache lines that a subgroup of `shape` touches with one access.
static double countLines(const Slope &strides, Size shape) {
  double runs = 1, runBytes = 0;
  for (auto [stride, lanes] : llvm::zip(strides, shape.axes)) {
    if (sharesLines(stride))
      runBytes += std::abs(stride) * double(lanes - 1);
    else
      runs *= double(lanes);
  }
  return runs * (1 + std::floor(runBytes / lineBytes));
}

Size gpu_validation::findCheapestSubgroupShape(const AccessPattern &pattern) {
  Size cheapest;
  double least = INFINITY;
  for (uint64_t x = usualLanes; x != 0; x /= 2) {
    for (uint64_t y = usualLanes / x; y != 0; y /= 2) {
      Size shape(x, y, usualLanes / x / y);
      if (llvm::any_of(llvm::seq(3U), [&](unsigned axis) {
            return shape[axis] > 1 && !pattern.usesAxis[axis];
          }))
        continue;
      double cost = 0;
      for (const BufferAccess &access : pattern.accesses)
        cost += access.count * countLines(access.strides, shape);
      if (cost < least) {
        least = cost;
        cheapest = shape;
      }
    }
  }
  return cheapest;
}

std::optional<unsigned>
gpu_validation::findContiguousAxis(const AccessPattern &pattern,
                                   bool ofWrites) {
  std::array<double, 3> votes = {};
  for (const BufferAccess &access : pattern.accesses)
    for (auto [vote, stride] : llvm::zip(votes, access.strides))
      if (access.writes == ofWrites && std::abs(stride) >= 1 &&
          sharesLines(stride))
        vote += access.count;
  const double *most = llvm::max_element(votes);
  if (*most == 0)
    return std::nullopt;
  return most - votes.data();
}

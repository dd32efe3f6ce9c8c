//===- Choice.cpp - The size that suits some work, and those near it ------===//
//
// The rules, whose measurements are in docs/advice.md. None of them knows a
// particular kernel.
//
//===----------------------------------------------------------------------===//

#include "Choice.h"
#include "mlir/Support/LLVM.h"

#include "MemoryCost.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir;
using namespace mlir::gpu_validation;

/// Smaller workgroups are bound by the rate at which a device starts them, and
/// larger ones leave it idle while the last of their subgroups finishes.
static constexpr uint64_t usualInvocations = 256;
/// No size larger than this is considered.
static constexpr uint64_t mostInvocations = 1024;
/// About as many as one compute unit keeps in flight.
static constexpr uint64_t residentInvocations = 2048;
/// The invocations that go along memory: two cache lines of floats.
static constexpr uint64_t rowInvocations = 64;
/// A few for each compute unit of a large device, so that they share the work
/// evenly. Vulkan does not say how many units a device has.
static constexpr uint64_t fillingWorkgroups = 512;
/// With fewer iterations in an invocation, a small problem takes about as long
/// as starting its dispatch does, at any size.
static constexpr double longRunIterations = 16;

static constexpr char axisNames[] = "xyz";

//===----------------------------------------------------------------------===//
// Ideal sizes
//===----------------------------------------------------------------------===//

static bool isElementwise(OpClass opClass) {
  return llvm::is_contained({OpClass::Buffer1D, OpClass::ColorConversion,
                             OpClass::AlphaBlend, OpClass::ToneMapping},
                            opClass);
}

Ideal gpu_validation::getIdeal(OpClass opClass) {
  StringRef name = getOpClassNames()[unsigned(opClass)];
  if (isElementwise(opClass))
    return {
        {usualInvocations},
        {true, false, false},
        llvm::formatv(
            "{0} treats each element on its own, which suits a flat workgroup",
            name)};
  Ideal ideal = {
      {rowInvocations, usualInvocations / rowInvocations},
      {true, true, false},
      llvm::formatv(
          "{0} works on neighbouring pixels, which suits a tile with long rows",
          name)};
  if (opClass == OpClass::Convolution) {
    // A squarer tile has less border.
    ideal.size = {ideal.size[0] / 2, ideal.size[1] * 2};
    ideal.stagesTile = true;
  }
  return ideal;
}

/// Doubles the axes in `among` in turn until `size` has `invocations`.
static void fill(WorkgroupSize &size, ArrayRef<unsigned> among,
                 uint64_t invocations) {
  for (size_t turn = 0; !among.empty() && size.getTotal() < invocations; ++turn)
    size[among[turn % among.size()]] *= 2;
}

static SmallVector<unsigned, 3> getAxes(const std::array<bool, 3> &used) {
  SmallVector<unsigned, 3> axes;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (used[axis])
      axes.push_back(axis);
  return axes;
}

/// Says why subgroups of `shape`, whose last axis is `last`, suit `pattern`.
static std::string explainShape(const AccessPattern &pattern, Size shape,
                                unsigned last) {
  std::optional<unsigned> read = findContiguousAxis(pattern, false);
  std::optional<unsigned> write = findContiguousAxis(pattern, true);
  bool isFlat = shape[last] == shape.getTotal();
  if (getAxes(pattern.usesAxis).size() == 1)
    return llvm::formatv(
        "the kernel uses only {0}, which suits a flat workgroup",
        axisNames[last]);
  if (isFlat && (read ? read : write) == last)
    return llvm::formatv("accesses run along {0}, so each subgroup should too",
                         axisNames[last]);
  if (read && write && read != write && shape[*read] > 1 && shape[*write] > 1)
    return llvm::formatv("reads run along {0} but writes along {1}, as in a "
                         "transpose, so each subgroup should span both",
                         axisNames[*read], axisNames[*write]);
  if (!read && !write && shape[0] == shape.getTotal())
    return "no axis is known to run along memory, so the usual tile serves";
  return llvm::formatv(
      "its accesses touch the fewest cache lines when each subgroup "
      "spans {0} invocations",
      shape.str());
}

Ideal gpu_validation::getIdeal(const AccessPattern &pattern) {
  Size shape = findCheapestSubgroupShape(pattern);
  unsigned last = shape[2] > 1 ? 2 : shape[1] > 1 ? 1 : 0;
  Ideal ideal = {{shape[0], shape[1], shape[2]},
                 pattern.usesAxis,
                 explainShape(pattern, shape, last),
                 pattern.largestSize};
  // A subgroup fills the lower axes first, so those must keep their lengths.
  SmallVector<unsigned, 3> axes = getAxes(pattern.usesAxis);
  erase_if(axes, [&](unsigned axis) { return axis <= last; });
  if (shape[last] == shape.getTotal())
    ideal.size[last] = rowInvocations;
  fill(ideal.size, axes.empty() ? ArrayRef(last) : ArrayRef(axes),
       usualInvocations);
  return ideal;
}

void gpu_validation::adaptToProblem(Ideal &ideal, const AccessPattern &pattern,
                                    Size problem) {
  if (pattern.iterations < longRunIterations || problem.getTotal() == 0)
    return;
  WorkgroupSize before = ideal.size;
  // Halving the highest axis leaves the shape of a subgroup as it is.
  for (unsigned axis : {2, 1, 0})
    while (ideal.size[axis] > 1 && ideal.size.getTotal() > usualLanes &&
           problem.getTotal() / ideal.size.getTotal() < fillingWorkgroups)
      ideal.size[axis] /= 2;
  if (ideal.size != before)
    ideal.reason +=
        llvm::formatv("; at {0}, a problem of {1} would have too few "
                      "workgroups to fill a large device",
                      before.str(), problem.str());
}

void gpu_validation::adaptToMemory(Ideal &ideal, uint64_t workgroups) {
  if (workgroups == 0 ||
      workgroups * ideal.size.getTotal() >= residentInvocations)
    return;
  SmallVector<unsigned, 3> axes = getAxes(ideal.usesAxis);
  std::reverse(axes.begin(), axes.end());
  fill(ideal.size, axes,
       std::min(mostInvocations,
                llvm::divideCeil(residentInvocations, workgroups)));
  ideal.reason += llvm::formatv(
      "; workgroup memory holds only {0} at a time, so a larger one "
      "keeps the device busy",
      workgroups == 1 ? "one workgroup"
                      : std::to_string(workgroups) + " workgroups");
}

//===----------------------------------------------------------------------===//
// Ranking
//===----------------------------------------------------------------------===//

/// The part of workgroup memory that four tiles of `size` take, with a border
/// of two pixels and four floats to a pixel.
static double getTileShare(WorkgroupSize size, ArrayRef<Device> devices) {
  constexpr uint64_t tiles = 4, border = 2, pixelBytes = 16;
  return double(tiles * (size[0] + 2 * border) * (size[1] + 2 * border) *
                pixelBytes) /
         double(getCommonLimit(devices, Limit::maxComputeSharedMemorySize));
}

bool gpu_validation::hasRoomForTiles(WorkgroupSize size,
                                     ArrayRef<Device> devices) {
  return getTileShare(size, devices) <= 1;
}

double gpu_validation::getUsefulShare(Size problem, WorkgroupSize size) {
  if (problem.getTotal() == 0)
    return 1;
  double share = 1;
  for (auto [needed, step] : llvm::zip(problem.axes, size.axes))
    share *= double(needed) /
             (double(llvm::divideCeil(needed, step)) * double(step));
  return share;
}

/// Roughly the part of the run time that `size` loses against the ideal.
static double getCost(WorkgroupSize size, const Ideal &ideal,
                      std::optional<Size> problem, ArrayRef<Device> devices) {
  auto doublings = [](uint64_t a, uint64_t b) {
    return std::abs(llvm::Log2_64(a) - double(llvm::Log2_64(b)));
  };
  double cost = 0.15 * doublings(size.getTotal(), ideal.size.getTotal());
  for (auto [actual, wanted] : llvm::zip(size.axes, ideal.size.axes))
    cost += 0.02 * std::pow(doublings(actual, wanted), 2);
  if (problem)
    cost += 1 / getUsefulShare(*problem, size) - 1;
  if (ideal.stagesTile && !hasRoomForTiles(size, devices))
    cost += 0.5 + std::log2(getTileShare(size, devices));
  return cost;
}

std::vector<WorkgroupSize>
gpu_validation::rankSizes(const Ideal &ideal, std::optional<Size> problem,
                          ArrayRef<Device> devices) {
  std::vector<WorkgroupSize> sizes = {WorkgroupSize()};
  for (unsigned axis : getAxes(ideal.usesAxis)) {
    for (size_t index = 0; index < sizes.size(); ++index) {
      WorkgroupSize doubled = sizes[index];
      doubled[axis] *= 2;
      if (doubled.getTotal() <= mostInvocations &&
          doubled[axis] <= ideal.largestSize[axis] && doubled.fits(devices))
        sizes.push_back(doubled);
    }
  }

  // Whole subgroups come first, then a dispatch that needs no fold, then speed.
  uint64_t lanes = getPreferredMultiple(devices);
  using Rank = std::tuple<uint64_t, bool, double, uint64_t, uint64_t, uint64_t>;
  std::vector<std::pair<Rank, WorkgroupSize>> ranked;
  for (WorkgroupSize size : sizes) {
    uint64_t idleLanes = lanes - std::min(lanes, size.getTotal());
    bool needsFold =
        problem && !getCoveringGroups(*problem, size)->fits(devices);
    ranked.emplace_back(Rank(idleLanes, needsFold,
                             getCost(size, ideal, problem, devices), size[2],
                             size[1], size[0]),
                        size);
  }
  sort(ranked, llvm::less_first());
  copy(llvm::make_second_range(ranked), sizes.begin());
  return sizes;
}

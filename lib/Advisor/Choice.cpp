//===- Choice.cpp - The size that suits some work, and those near it ------===//
//
// The rules, whose measurements are in docs/advice.md. None of them knows a
// particular kernel.
//
//===----------------------------------------------------------------------===//

#include "Choice.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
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
/// The same where another axis goes along memory too: one 32-byte sector.
static constexpr uint64_t sectorInvocations = 8;

static constexpr char axisNames[] = "xyz";

//===----------------------------------------------------------------------===//
// Ideal sizes
//===----------------------------------------------------------------------===//

Ideal gpu_validation::getIdeal(OpClass opClass) {
  StringRef name = getOpClassNames()[unsigned(opClass)];
  if (opClass < OpClass::Image2D)
    return {
        {usualInvocations},
        {true, false, false},
        formatv(
            "{0} treats each element on its own, which suits a flat workgroup",
            name)};
  Ideal ideal = {
      {rowInvocations, usualInvocations / rowInvocations},
      {true, true, false},
      formatv(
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

Ideal gpu_validation::getIdeal(const AccessPattern &pattern) {
  Ideal ideal = {{}, pattern.usesAxis, "", pattern.largestSize};
  SmallVector<unsigned, 3> axes = getAxes(pattern.usesAxis);

  if (axes.size() == 1) {
    ideal.size[axes[0]] = usualInvocations;
    ideal.reason =
        formatv("the kernel uses only {0}, which suits a flat workgroup",
                axisNames[axes[0]]);
    return ideal;
  }

  unsigned read =
      pattern.readAxis.value_or(pattern.writeAxis.value_or(axes[0]));
  unsigned write = pattern.writeAxis.value_or(read);
  if (read != write) {
    // A subgroup fills the lower axis first. Keeping that one short gives each
    // subgroup a run along both.
    ideal.size[std::min(read, write)] = sectorInvocations;
    fill(ideal.size, std::max(read, write), usualInvocations);
    ideal.reason = formatv("reads run along {0} but writes along {1}, as in a "
                           "transpose, so each subgroup should span both",
                           axisNames[read], axisNames[write]);
    return ideal;
  }

  // For the same reason, the axes below the one along memory stay at 1.
  ideal.size[read] = rowInvocations;
  erase_if(axes, [&](unsigned axis) { return axis <= read; });
  fill(ideal.size, axes.empty() ? ArrayRef(read) : ArrayRef(axes),
       usualInvocations);
  ideal.reason =
      pattern.readAxis || pattern.writeAxis
          ? formatv("accesses run along {0}, so each subgroup should too",
                    axisNames[read])
                .str()
          : "no axis is known to run along memory, so the usual tile serves";
  return ideal;
}

void gpu_validation::adaptToMemory(Ideal &ideal, uint64_t workgroups) {
  if (workgroups == 0 ||
      workgroups * ideal.size.getTotal() >= residentInvocations)
    return;
  SmallVector<unsigned, 3> axes = getAxes(ideal.usesAxis);
  std::reverse(axes.begin(), axes.end());
  fill(ideal.size, axes,
       std::min(mostInvocations, divideCeil(residentInvocations, workgroups)));
  ideal.reason +=
      formatv("; workgroup memory holds only {0} at a time, so a larger one "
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
  for (auto [needed, step] : zip(problem.axes, size.axes))
    share *= double(needed) / (double(divideCeil(needed, step)) * double(step));
  return share;
}

/// Roughly the part of the run time that `size` loses against the ideal.
static double getCost(WorkgroupSize size, const Ideal &ideal,
                      std::optional<Size> problem, ArrayRef<Device> devices) {
  auto doublings = [](uint64_t a, uint64_t b) {
    return std::abs(Log2_64(a) - double(Log2_64(b)));
  };
  double cost = 0.15 * doublings(size.getTotal(), ideal.size.getTotal());
  for (auto [actual, wanted] : zip(size.axes, ideal.size.axes))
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
  sort(ranked, less_first());
  copy(make_second_range(ranked), sizes.begin());
  return sizes;
}

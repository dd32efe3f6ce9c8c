//===- DispatchChecks.cpp - Group counts ----------------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void checkCount(Judge &judge, Location location, unsigned axis,
                       const Quantity &count,
                       const std::optional<RuntimeCount> &runtime) {
  static constexpr StringLiteral vuids[] = {
      "VUID-vkCmdDispatch-groupCountX-00386",
      "VUID-vkCmdDispatch-groupCountY-00387",
      "VUID-vkCmdDispatch-groupCountZ-00388"};
  auto limit = static_cast<int64_t>(
      judge.device.get(Limit::maxComputeWorkGroupCount, axis));
  Finding *finding = nullptr;
  if (count.getMax() < 0) {
    finding = &judge.report(
        Rule::DispatchCount, location,
        judge.getSubject() + " is launched with " + Twine(count.getMax()) +
            " workgroups along " + Twine("xyz"[axis]) + ", but " +
            judge.getDeviceName() + " allows 0 to " + Twine(limit));
    finding->actual = count.getMax();
    finding->vuid = vuids[axis];
  } else if (count.getValue() || count.getMin() > limit) {
    judge.check({Rule::DispatchCount, location, count,
                 Limit::maxComputeWorkGroupCount, "workgroups", vuids[axis],
                 axis});
  } else if (count.getMax() > limit && runtime) {
    int64_t unscaled = limit * runtime->denominator / runtime->numerator;
    int64_t largest = ((unscaled + 1) * runtime->divisor) - 1 - runtime->bias;
    finding = &judge.report(
        Rule::DispatchCount, location,
        "the group count of " + judge.getSubject() + " along " +
            Twine("xyz"[axis]) +
            " follows from a run-time size, which must be at most " +
            Twine(largest) + " to stay within the " + Twine(limit) +
            " workgroups that " + judge.getDeviceName() + " allows");
    finding->severity = Severity::Remark;
    addNote(*finding, runtime->sizeLocation, "this is the size");
  }
  if (finding) {
    finding->axis = axis;
    finding->limit = limit;
  }
}

/// The fewest groups that cover `problem`.
static Extent getCoveringGroups(const Extent &problem, const Extent &size) {
  Extent groups;
  for (auto [count, needed, length] : llvm::zip_equal(groups, problem, size))
    if (length.getValue() > 0 && needed.getValue())
      count = Quantity::byDefault(
          llvm::divideCeilSigned(*needed.getValue(), *length.getValue()),
          length.getConstants());
  return groups;
}

void gpu_validation::checkDispatchCounts(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  auto checkCounts =
      [&](Location location, const Extent &groups,
          const std::array<std::optional<RuntimeCount>, 3> &runtime) {
        for (unsigned axis = 0; axis < 3; ++axis)
          checkCount(judge, location, axis, groups[axis], runtime[axis]);
      };
  bool isCounted = false;
  for (const Launch &launch : kernel.launches) {
    isCounted |= launch.groups.has_value();
    if (launch.groups)
      checkCounts(launch.location, *launch.groups, launch.runtimeCounts);
  }
  if (kernel.groups && !kernel.getConstantGroups())
    checkCounts(kernel.groups->location, kernel.groups->size, {});
  if (isCounted || kernel.groups)
    return;
  Extent size = kernel.getWorkgroupSize().size;
  for (const Launch &launch : kernel.launches)
    if (launch.problemSize)
      checkCounts(launch.location, getCoveringGroups(*launch.problemSize, size),
                  {});
}

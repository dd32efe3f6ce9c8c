//===- CoverageChecks.cpp - Whether a dispatch covers its problem ---------===//

#include "Judge.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::Position;

/// Whether `kernel` reads `axis` of the position whose x axis is `first`.
static bool reads(const Kernel &kernel, Position first, unsigned axis) {
  return kernel.behaviour &&
         llvm::any_of(kernel.behaviour->program.nodes,
                      [&](const program::Node &node) {
                        return node.opcode == program::Opcode::Position &&
                               node.datum == llvm::to_underlying(first) + axis;
                      });
}

/// A host may fold a long axis onto a later one, for a kernel that undoes the
/// fold. Judges such a dispatch by its total, and returns false for any other.
static bool checkFolded(Judge &judge, Location location, const Extent &groups,
                        const Extent &workgroupSize, const Extent &problem) {
  const Kernel &kernel = judge.kernel;
  auto size = getValues(workgroupSize);
  auto counts = getValues(groups);
  if (!size || !counts || *llvm::min_element(*size) < 1 ||
      *llvm::min_element(*counts) < 1)
    return false;

  std::optional<unsigned> shortAxis;
  bool isFolded = false;
  Quantity total = Quantity::known(1), needed = Quantity::known(1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    int64_t count =
        llvm::divideCeilSigned(problem[axis].getMin(), (*size)[axis]);
    if ((*counts)[axis] < count)
      shortAxis = axis;
    if ((*counts)[axis] > count && shortAxis) {
      // On a problem that has both axes, the counts may just have been swapped.
      if (!reads(kernel, Position::GroupX, axis) ||
          (problem[axis].getMin() != 1 &&
           !reads(kernel, Position::GroupCountX, *shortAxis)))
        return false;
      isFolded = true;
    }
    total = total * groups[axis];
    needed = needed * Quantity::known(count);
  }
  if (!isFolded || total.getMin() >= needed.getMin())
    return isFolded;
  Finding &finding = judge.report(
      Rule::DispatchCoverage, location,
      "the folded dispatch of " + judge.getSubject() + " has " +
          format(groups) + " = " + Twine(total.getMin()) +
          " workgroups, but the problem needs " + Twine(needed.getMin()));
  finding.actual = total.getMin();
  finding.limit = needed.getMin();
  markIfDefault(finding,
                workgroupSize[0] * workgroupSize[1] * workgroupSize[2]);
  return true;
}

static std::string suggestCount(const Judge &judge, int64_t count,
                                unsigned axis) {
  std::string workgroups =
      std::to_string(count) + (count == 1 ? " workgroup" : " workgroups");
  uint64_t limit = judge.device.get(Limit::maxComputeWorkGroupCount, axis);
  if (count < 0 || uint64_t(count) <= limit)
    return "dispatch " + workgroups;
  return "that takes " + workgroups + ", and " + judge.getDeviceName() +
         " allows " + std::to_string(limit) +
         ", so fold the dispatch onto another axis";
}

static void checkCounts(Judge &judge, Location location, const Extent &groups,
                        const Extent &size, const Extent &problem) {
  if (checkFolded(judge, location, groups, size, problem))
    return;
  for (unsigned axis = 0; axis < 3; ++axis) {
    int64_t needed = problem[axis].getMin();
    Quantity launched = groups[axis] * size[axis];
    std::optional<int64_t> total = launched.getValue();
    // Any workgroup covers one invocation.
    bool isCovered = !total && needed <= groups[axis].getMin();
    if (size[axis].getMax() <= 0 || groups[axis].getMax() < 0 || isCovered)
      continue;
    std::string along = std::string(" along ") + "xyz"[axis];
    if (!total) {
      markUndecided(judge.report(Rule::DispatchCoverage, location,
                                 "cannot tell whether the dispatch of " +
                                     judge.getSubject() + " covers " +
                                     Twine(needed) + " invocations" + along));
      judge.findings.back().axis = axis;
      continue;
    }
    bool isShort = *total < needed;
    if (!isShort && (*total == 0 || *total - size[axis].getMin() < needed))
      continue;
    int64_t count = llvm::divideCeilSigned(needed, size[axis].getMin());
    Finding &finding = judge.report(
        Rule::DispatchCoverage, location,
        "the dispatch of " + judge.getSubject() + " has " +
            Twine(groups[axis].getMin()) + " x " + Twine(size[axis].getMin()) +
            (*total == Quantity::highest ? " = at least " : " = ") +
            Twine(*total) + " invocations" + along +
            ", but the problem needs " + (isShort ? "" : "only ") +
            Twine(needed) + "; " + suggestCount(judge, count, axis));
    finding.severity = isShort ? Severity::Error : Severity::Warning;
    finding.axis = axis;
    finding.actual = *total;
    finding.limit = needed;
    markIfDefault(finding, launched);
  }
}

void gpu_validation::checkCoverage(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  Extent size = kernel.getWorkgroupSize().size;
  // A problem that is stated with no count is that of each of these launches.
  SmallVector<const Launch *> counted;
  for (const Launch &launch : kernel.launches)
    if (launch.groups && !launch.problemSize)
      counted.push_back(&launch);

  for (const Launch &stated : kernel.launches) {
    if (!stated.problemSize)
      continue;
    auto check = [&](Location location, const Extent &groups) {
      checkCounts(judge, location, groups, size, *stated.problemSize);
    };
    if (stated.groups)
      check(stated.location, *stated.groups);
    else if (kernel.groups)
      check(stated.location, kernel.groups->size);
    else
      for (const Launch *launch : counted)
        check(launch->location, *launch->groups);
  }
}

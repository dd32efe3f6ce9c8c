//===- DispatchChecks.cpp - Group counts ----------------------------------===//

#include "Judge.h"
#include "Statements.h"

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

/// Holds the count along `axis` that follows from `stated` against the limit.
static void checkStatedCount(Judge &judge, const HostScope &scope,
                             const Formulas &stated, Location location,
                             unsigned axis) {
  Formula count = Formula::getGroups(axis);
  if (getTerms(stated).count(count) == 0)
    return;
  auto limit = static_cast<int64_t>(
      judge.device.get(Limit::maxComputeWorkGroupCount, axis));
  Formula fits = Formula::get(Formula::Kind::AtMost, {count, limit});
  Reasoner reasoner(stated + getMeanings(scope, getTerms(stated), stated));
  // A launch that clashes with the statements is not one that they describe.
  if (reasoner.isContradictory())
    return;
  auto [low, high] = reasoner.getBounds(count);
  if (low <= limit &&
      Reasoner(addOwnFacts(scope, stated) + fits).isContradictory())
    low = limit + 1;
  if (low && (low == high || *low > limit))
    return checkCount(judge, location, axis,
                      Quantity::bounded(*low, high.value_or(Quantity::highest)),
                      std::nullopt);
  if (high <= limit || !reasoner.findCounterexample(fits))
    return;
  Finding &finding = judge.report(
      Rule::DispatchCount, location,
      "the statements let " + judge.getSubject() + " have more than the " +
          Twine(limit) + " workgroups along " + Twine("xyz"[axis]) + " that " +
          judge.getDeviceName() + " allows");
  finding.severity = Severity::Remark;
  finding.axis = axis;
  finding.limit = limit;
}

static void checkStatedCounts(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  const Assumptions &assumptions = judge.options.assumptions;
  if (assumptions.relations.empty() || !kernel.behaviour ||
      kernel.stage != Stage::Compute)
    return;
  HostScope scope(kernel, assumptions.constants);
  Formulas relations = getFormulas(bindRelations(scope, assumptions));
  for (const LocatedDispatch &located :
       getDispatches(kernel, &judge.device, assumptions))
    for (unsigned axis = 0; axis < 3; ++axis)
      if (!located.dispatch.groups[axis])
        checkStatedCount(judge, scope,
                         relations + getNumbers(scope, located.dispatch),
                         located.location, axis);
}

void gpu_validation::checkDispatchCounts(Judge &judge) {
  checkStatedCounts(judge);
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

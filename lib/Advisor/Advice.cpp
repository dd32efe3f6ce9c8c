//===- Advice.cpp - Choosing a workgroup size -----------------------------===//
//
// Puts the ranked sizes through the real checks, and explains the one chosen.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Advisor/Advice.h"

#include "Choice.h"
#include "Positions.h"
#include "SizeReliance.h"
#include "gpu-validation/Advisor/Fit.h"
#include "gpu-validation/Checks/Checks.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using llvm::formatv;

static constexpr StringRef opClassNames[] = {
    "buffer-1d", "color-conversion",  "alpha-blend", "tone-mapping",
    "image-2d",  "motion-estimation", "convolution"};

ArrayRef<StringRef> gpu_validation::getOpClassNames() { return opClassNames; }

std::optional<OpClass> gpu_validation::parseOpClass(StringRef name) {
  const StringRef *found = llvm::find(opClassNames, name);
  if (found == std::end(opClassNames))
    return std::nullopt;
  return OpClass(found - opClassNames);
}

bool gpu_validation::hasOpaqueMemory(const Kernel &kernel) {
  return (kernel.form == Kernel::Form::SPIRVBinary ||
          kernel.form == Kernel::Form::WGSL) &&
         !kernel.needs.workgroupVariables.empty();
}

namespace {
/// Gives advice on one kernel, or on an empty one that stands for a class.
class Advisor {
public:
  Advisor(const AdviceRequest &request, const Kernel &kernel,
          ArrayRef<Device> devices);

  Advice run();

private:
  /// Gives the trial kernel another size.
  void resizeTrial(WorkgroupSize size);
  /// The first finding that `size` can be blamed for, on any device.
  std::optional<Finding> findObjection(WorkgroupSize size);
  std::optional<uint64_t> countWorkgroupsByMemory(WorkgroupSize size);

  Ideal findIdeal();
  void choose();
  void explainDeparture(const Ideal &ideal);
  void keepIfBuiltIn();
  void estimate();

  const AdviceRequest &request;
  const Kernel &kernel;
  ArrayRef<Device> devices;
  /// A copy of the kernel without its launches.
  Kernel trial;
  Advice advice;
};
} // namespace

static std::optional<WorkgroupSize> getOwnSize(const Kernel &kernel) {
  return getKnownSize<WorkgroupSize>(kernel.getWorkgroupSize().size);
}

/// The invocations that the launches of `kernel` ask for, if they say.
static std::optional<Size> getProblemSize(const Kernel &kernel) {
  for (const Launch &launch : kernel.launches)
    if (launch.problemSize)
      return getKnownSize<Size>(*launch.problemSize);
  auto counts = kernel.getConstantGroups();
  auto problem = getKnownSize<Size>(kernel.getWorkgroupSize().size);
  if (!counts || !problem || problem->getTotal() == 0 ||
      *llvm::min_element(*counts) < 0)
    return std::nullopt;
  for (auto [extent, count] : llvm::zip(problem->axes, *counts))
    extent = llvm::SaturatingMultiply<uint64_t>(extent, count);
  return problem;
}

Advisor::Advisor(const AdviceRequest &request, const Kernel &kernel,
                 ArrayRef<Device> devices)
    : request(request), kernel(kernel), devices(devices), trial(kernel) {
  trial.launches.clear();
  trial.groups.reset();
  trial.needs.faults.clear();
  trial.behaviour.reset();
  advice.problemSize =
      request.problemSize ? request.problemSize : getProblemSize(kernel);
}

void Advisor::resizeTrial(WorkgroupSize size) {
  SmallVector<int64_t, 3> axes;
  for (uint64_t axis : size.axes)
    axes.push_back(int64_t(std::min<uint64_t>(axis, INT64_MAX)));
  trial.sizes = {{makeExtent(axes), kernel.location, "the advice"}};
  trial.countWorkgroupMemory();
}

std::optional<Finding> Advisor::findObjection(WorkgroupSize size) {
  // Memory that does not grow with the workgroup, and lanes that a subgroup
  // does not have, are faults at every size.
  const Needs &needs = kernel.needs;
  bool memoryScales = llvm::any_of(
      needs.workgroupVariables,
      [](const WorkgroupVariable &variable) { return variable.perInvocation; });
  bool subgroupsMatter = kernel.requiredSubgroupSize || !needs.matrices.empty();
  resizeTrial(size);
  CheckOptions options;
  options.findHazards = false;
  for (const Device &device : devices) {
    for (Finding &finding : checkKernel(trial, device, options).findings) {
      Rule rule = finding.rule;
      bool blamesSize = rule == Rule::WorkgroupZero ||
                        rule == Rule::WorkgroupDimension ||
                        rule == Rule::WorkgroupInvocations ||
                        (rule == Rule::WorkgroupMemory && memoryScales) ||
                        (rule == Rule::SubgroupSize && subgroupsMatter);
      if (blamesSize && (finding.severity == Severity::Error ||
                         (finding.undecided && !size.fits(device))))
        return std::move(finding);
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> Advisor::countWorkgroupsByMemory(WorkgroupSize size) {
  resizeTrial(size);
  std::optional<uint64_t> fewest;
  for (const Device &device : devices) {
    std::optional<int64_t> bytes =
        getRequirements(trial, device).workgroupMemoryBytes;
    if (bytes && *bytes > 0)
      fewest = std::min(fewest.value_or(UINT64_MAX),
                        device.get(Limit::maxComputeSharedMemorySize) / *bytes);
  }
  return fewest;
}

/// The pattern of a kernel whose code is not read or shows none: it is taken to
/// use the axes that its size or its problem has.
static AccessPattern guessPattern(const Kernel &kernel,
                                  std::optional<Size> problem) {
  AccessPattern pattern;
  for (auto [axis, extent] : llvm::enumerate(kernel.getWorkgroupSize().size))
    pattern.usesAxis[axis] =
        extent.getValue() > 1 || (problem && (*problem)[axis] > 1);
  pattern.usesAxis[0] = true;
  return pattern;
}

Ideal Advisor::findIdeal() {
  if (request.opClass)
    return getIdeal(*request.opClass);
  AccessPattern pattern;
  if (kernel.behaviour)
    pattern = readAccessPattern(kernel.behaviour->program, getOwnSize(kernel));
  bool isRead = llvm::is_contained(pattern.usesAxis, true);
  Ideal ideal =
      getIdeal(isRead ? pattern : guessPattern(kernel, advice.problemSize));
  if (!isRead)
    ideal.reason = formatv("with no access pattern to go by, {0} is the usual "
                           "size for this many axes",
                           ideal.size.str());
  if (std::optional<uint64_t> workgroups = countWorkgroupsByMemory(ideal.size))
    adaptToMemory(ideal, *workgroups);
  if (advice.problemSize)
    adaptToProblem(ideal, pattern, *advice.problemSize);
  return ideal;
}

void Advisor::explainDeparture(const Ideal &ideal) {
  WorkgroupSize size = advice.workgroupSize;
  std::string best = ideal.size.str();
  const Device *tight = llvm::find_if(
      devices, [&](const Device &device) { return !ideal.size.fits(device); });
  bool exceedsTile = llvm::any_of(llvm::seq(3u), [&](unsigned axis) {
    return ideal.size[axis] > ideal.largestSize[axis];
  });
  std::optional<Size> problem = advice.problemSize;
  if (exceedsTile)
    advice.reason += formatv(
        "; {0} would overrun the workgroup memory that local ids index", best);
  else if (tight != devices.end())
    advice.reason +=
        formatv("; {0} is too large for '{1}'", best, tight->getName());
  else if (ideal.stagesTile && !hasRoomForTiles(ideal.size, devices))
    advice.reason += formatv(
        "; workgroup memory is too tight for {0} tiles with their borders",
        best);
  else if (std::optional<Finding> objection = findObjection(ideal.size))
    advice.reason += formatv("; {0} would break the rule {1}", best,
                             getName(objection->rule));
  else if (problem && !getCoveringGroups(*problem, ideal.size)->fits(devices))
    advice.reason += formatv(
        "; {0} would need more workgroups than a dispatch may have", best);
  else if (problem && getUsefulShare(*problem, size) >
                          getUsefulShare(*problem, ideal.size))
    advice.reason +=
        formatv("; {0} would waste more invocations on a problem of {1}", best,
                problem->str());
}

void Advisor::choose() {
  Ideal ideal = findIdeal();
  std::vector<WorkgroupSize> sizes =
      rankSizes(ideal, advice.problemSize, devices);
  auto passing = llvm::find_if(
      sizes, [&](WorkgroupSize size) { return !findObjection(size); });
  advice.workgroupSize = passing == sizes.end() ? sizes.front() : *passing;
  advice.reason = ideal.reason;
  if (advice.workgroupSize != ideal.size)
    explainDeparture(ideal);
  uint64_t lanes = getPreferredMultiple(devices);
  if (advice.workgroupSize.getTotal() % lanes == 0 && lanes > 1)
    advice.reason += formatv("; it fills whole subgroups of {0}", lanes);
}

/// A kernel that is written for its size would compute something else at
/// another.
void Advisor::keepIfBuiltIn() {
  std::optional<WorkgroupSize> own = getOwnSize(kernel);
  if (!own || own->getTotal() == 0 || own == advice.workgroupSize ||
      request.opClass)
    return;
  std::optional<Clue> reliance =
      findSizeReliance(kernel, *own, advice.workgroupSize);
  if (!reliance)
    return;
  if (findObjection(*own)) {
    advice.reason += formatv("; {0}, so the kernel's code may rely on its size "
                             "of {1}, and has to change with it",
                             reliance->message, own->str());
    return;
  }
  advice.reason =
      formatv("{0}, so the kernel's code may rely on its own size, which is "
              "allowed; if it is free to change, try {1}: {2}",
              reliance->message, advice.workgroupSize.str(), advice.reason);
  advice.workgroupSize = *own;
}

void Advisor::estimate() {
  WorkgroupSize size = advice.workgroupSize;
  auto invocations = double(size.getTotal());
  auto lanes = double(getPreferredMultiple(devices));
  advice.invocationShare = std::min(
      1.0, invocations / double(getCommonLimit(
                             devices, Limit::maxComputeWorkGroupInvocations)));
  advice.laneShare =
      invocations / std::max(lanes, std::ceil(invocations / lanes) * lanes);
  advice.workgroupsByMemory = countWorkgroupsByMemory(size);
  if (std::optional<Finding> objection = findObjection(size)) {
    advice.fits = false;
    advice.reason += formatv("; it does not fit, as it breaks the rule {0}",
                             getName(objection->rule));
  } else if (advice.workgroupsByMemory == 0u) {
    advice.fits = false;
    advice.reason += "; the kernel needs more workgroup memory than there is";
  }
  if (hasOpaqueMemory(kernel))
    advice.reason +=
        "; if its workgroup memory depends on the size, run check at that size";

  if (advice.problemSize)
    advice.groups = getCoveringGroups(*advice.problemSize, size);
  if (!advice.groups)
    return;
  advice.totalInvocations =
      llvm::SaturatingMultiply(advice.groups->getTotal(), size.getTotal());
  advice.usefulShare = getUsefulShare(*advice.problemSize, size);
  if (advice.groups->fits(devices))
    return;
  advice.foldedGroups = advice.groups->fold(devices);
  advice.reason += formatv(
      "; {0} is over the limit on group counts, so {1}", advice.groups->str(),
      advice.foldedGroups ? "fold it into " + advice.foldedGroups->str()
                          : "split the work into several dispatches");
}

Advice Advisor::run() {
  if (request.workgroupSize) {
    advice.workgroupSize = *request.workgroupSize;
    advice.reason = "the size was given";
  } else {
    choose();
    keepIfBuiltIn();
  }
  estimate();
  return std::move(advice);
}

Advice gpu_validation::advise(const AdviceRequest &request,
                              ArrayRef<Device> devices) {
  if (request.kernel)
    return Advisor(request, *request.kernel, devices).run();
  MLIRContext context(MLIRContext::Threading::DISABLED);
  Kernel empty = {nullptr, UnknownLoc::get(&context), Kernel::Form::Source,
                  Stage::Compute, "kernel"};
  return Advisor(request, empty, devices).run();
}

std::optional<WorkgroupSize>
gpu_validation::suggestWorkgroupSize(const Kernel &kernel,
                                     const Device &device) {
  if (kernel.stage != Stage::Compute)
    return std::nullopt;
  AdviceRequest request;
  request.kernel = &kernel;
  Advice advice = advise(request, device);
  if (!advice.fits && advice.workgroupsByMemory != 0u)
    return std::nullopt;
  return advice.workgroupSize;
}

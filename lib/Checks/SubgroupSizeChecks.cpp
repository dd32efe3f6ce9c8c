//===- SubgroupSizeChecks.cpp - Assumptions about the subgroup size -------===//
//
// Subgroup sizes are powers of two, so a set of them is a mask.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static uint32_t getSizesWhere(function_ref<bool(int64_t)> predicate) {
  uint32_t sizes = 0;
  for (uint32_t size = 1; size <= largestSubgroupSize; size *= 2)
    sizes |= predicate(size) ? size : 0;
  return sizes;
}

static int64_t getSmallest(uint32_t sizes) { return sizes & -sizes; }

uint32_t gpu_validation::getSubgroupSizes(const Device &device) {
  SubgroupRange range = device.getSubgroupRange();
  return getSizesWhere(
      [&](int64_t size) { return range.min <= size && size <= range.max; });
}

std::string gpu_validation::formatSubgroupSizes(uint32_t sizes) {
  std::string text =
      llvm::has_single_bit(sizes) ? "subgroup size " : "subgroup sizes ";
  while (sizes != 0) {
    text += std::to_string(getSmallest(sizes));
    sizes &= sizes - 1;
    if (sizes != 0)
      text += llvm::has_single_bit(sizes) ? " and " : ", ";
  }
  return text;
}

/// The sizes at which `use` reaches beyond the subgroup.
static uint32_t getOverrunSizes(const LaneUse &use) {
  int64_t least = use.value.getMin();
  return use.sizes & getSizesWhere([&](int64_t size) {
           return use.kind == LaneUse::Kind::LaneIndex ? least >= size
                                                       : least > size;
         });
}

/// The sizes at which a shuffle leaves out lanes that the workgroup fills.
static uint32_t getUnderrunSizes(const LaneUse &use, const Kernel &kernel) {
  std::optional<int64_t> width = use.value.getValue();
  if (use.kind != LaneUse::Kind::ShuffleWidth || !width ||
      kernel.getInvocations().getMax() <= *width)
    return 0;
  return use.sizes & getSizesWhere([&](int64_t size) { return size > *width; });
}

/// Cooperative matrices and WGSL's `@subgroup_size` need full subgroups.
static uint32_t getPartialSizes(const Kernel &kernel) {
  if (kernel.needs.matrices.empty() &&
      !(kernel.form == Kernel::Form::WGSL && kernel.requiredSubgroupSize))
    return 0;
  std::optional<int64_t> x = kernel.getWorkgroupSize().size[0].getValue();
  return x ? getSizesWhere([&](int64_t size) { return *x % size != 0; }) : 0;
}

uint32_t gpu_validation::getBreakingSubgroupSizes(const Kernel &kernel) {
  uint32_t sizes = getPartialSizes(kernel);
  for (const LaneUse &use : kernel.needs.lanes)
    sizes |= getOverrunSizes(use);
  for (const Fault &fault : kernel.needs.faults)
    sizes |= fault.subgroupSizes;
  return sizes;
}

SubgroupPlan gpu_validation::planSubgroupSizes(const Kernel &kernel,
                                               const Device &device) {
  uint32_t offered = getSubgroupSizes(device);
  if (std::optional<int64_t> asked =
          kernel.requiredSubgroupSize.value_or(Quantity()).getValue())
    if (*asked > 0 && *asked <= largestSubgroupSize &&
        llvm::isPowerOf2_64(*asked))
      return {uint32_t(*asked), uint32_t(*asked)};

  uint32_t breaking = getBreakingSubgroupSizes(kernel);
  uint32_t doubtful = breaking;
  for (const LaneUse &use : kernel.needs.lanes)
    doubtful |= getUnderrunSizes(use, kernel);
  if ((offered & doubtful) == 0 || kernel.stage != Stage::Compute ||
      device.canRequireSubgroupSize() != Support::Yes)
    return {offered, std::nullopt};

  int64_t invocations = kernel.getInvocations().getMax();
  auto subgroups =
      static_cast<int64_t>(device.get(Limit::maxComputeWorkgroupSubgroups));
  uint32_t requirable = offered & getSizesWhere([&](int64_t size) {
                          return invocations <= size * subgroups;
                        });
  for (uint32_t avoided : {doubtful, breaking}) {
    uint32_t serving = requirable & ~avoided;
    if (serving == 0 || (offered & avoided) == 0)
      continue;
    uint32_t usual = device.get(Limit::subgroupSize);
    uint32_t size = serving & usual ? usual : llvm::bit_floor(serving);
    return {size, size};
  }
  return {offered, std::nullopt};
}

static void checkRequiredSize(Judge &judge, const Quantity &asked) {
  const Device &device = judge.device;
  Location location = judge.kernel.location;
  std::optional<int64_t> size = asked.getValue();
  if (!size) {
    Finding &finding =
        judge.report(Rule::SubgroupSize, location,
                     "the subgroup size that " + judge.getSubject() +
                         " requires is not known");
    markUndecided(finding);
    markIfDefault(finding, asked);
    return;
  }

  uint32_t offered = getSubgroupSizes(device);
  if (!judge.subgroups.required || (offered & *size) == 0) {
    Finding &finding =
        judge.report(Rule::SubgroupSize, location,
                     judge.getSubject() + " requires subgroup size " +
                         Twine(*size) + ", but " + judge.getDeviceName() +
                         " has " + formatSubgroupSizes(offered));
    bool isBelow = *size < getSmallest(offered);
    finding.actual = *size;
    finding.limit = isBelow ? getSmallest(offered) : llvm::bit_floor(offered);
    finding.vuid = "VUID-VkPipelineShaderStageRequiredSubgroupSizeCreateInfo-"
                   "requiredSubgroupSize-";
    finding.vuid += !llvm::isPowerOf2_64(*size) ? "02760"
                    : isBelow                   ? "02761"
                                                : "02762";
    markIfDefault(finding, asked);
    return;
  }
  if (Finding *finding = judge.check(
          Rule::SubgroupSize, location, device.canRequireSubgroupSize(),
          "subgroup size control to require size " + Twine(*size))) {
    finding->feature = getName(Feature::subgroupSizeControl);
    finding->vuid = "VUID-VkPipelineShaderStageCreateInfo-pNext-02755";
    return;
  }
  if (std::optional<int64_t> invocations =
          judge.kernel.getInvocations().getValue();
      invocations && !device.isWebGPU())
    judge.check(
        {Rule::SubgroupSize, location,
         Quantity::byDefault(llvm::divideCeilSigned(*invocations, *size),
                             judge.kernel.getInvocations().getConstants()),
         Limit::maxComputeWorkgroupSubgroups,
         "subgroups of the size that it requires",
         "VUID-VkPipelineShaderStageCreateInfo-pNext-02756"});
}

/// An error if `breaking` holds every size at which the kernel may run.
static Finding *reportBreak(Judge &judge, Location location, uint32_t breaking,
                            const Twine &what) {
  uint32_t sizes = judge.subgroups.sizes;
  if ((sizes & breaking) == 0)
    return nullptr;
  bool always = (sizes & ~breaking) == 0;
  Finding &finding = judge.report(
      Rule::SubgroupSize, location,
      judge.getSubject() + " " + what + ", which breaks at " +
          formatSubgroupSizes(sizes & breaking) +
          (always ? "; " + judge.getDeviceName() + " runs it at no other"
                  : " of " + judge.getDeviceName()));
  if (!always)
    markUndecided(finding);
  return &finding;
}

static void checkLaneUse(Judge &judge, const LaneUse &use) {
  static constexpr StringLiteral subjects[] = {"a shuffle of width ",
                                               "a rotation of width ",
                                               "clusters of size ", "lane "};
  StringRef subject = subjects[llvm::to_underlying(use.kind)];
  uint32_t sizes = judge.subgroups.sizes & use.sizes;
  if (sizes == 0)
    return;
  int64_t value = use.value.getMin();
  if (Finding *finding = reportBreak(judge, use.location, getOverrunSizes(use),
                                     "uses " + subject + Twine(value))) {
    finding->actual = value;
    finding->limit = int64_t(llvm::bit_floor(sizes & getOverrunSizes(use)));
    markIfDefault(*finding, use.value);
    if (!use.isCertain) {
      markUndecided(*finding);
      finding->message += "; a test around it may prevent that";
    }
    return;
  }
  if (!use.value.getValue()) {
    if (use.kind == LaneUse::Kind::LaneIndex ||
        use.value.getMax() <= getSmallest(sizes))
      return;
    Finding &finding = judge.report(
        Rule::SubgroupSize, use.location,
        judge.getSubject() + " uses " + subject + "unknown, and " +
            judge.getDeviceName() + " has " + formatSubgroupSizes(sizes));
    markUndecided(finding);
    return;
  }
  if (uint32_t wider = sizes & getUnderrunSizes(use, judge.kernel)) {
    Finding &finding = judge.report(
        Rule::SubgroupSize, use.location,
        judge.getSubject() + " uses " + subject + Twine(value) +
            ", which leaves out lanes that its workgroup fills at " +
            formatSubgroupSizes(wider) + " of " + judge.getDeviceName());
    finding.severity = Severity::Warning;
    finding.actual = value;
    finding.limit = getSmallest(wider);
  }
  judge.noteDefaults(use.location, use.value, subject + Twine(value));
}

void gpu_validation::checkSubgroupSizes(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  if (kernel.requiredSubgroupSize)
    checkRequiredSize(judge, *kernel.requiredSubgroupSize);
  else if (judge.subgroups.required)
    judge
        .report(Rule::SubgroupSize, kernel.location,
                "the host must require " +
                    formatSubgroupSizes(judge.subgroups.sizes) + " for " +
                    judge.getSubject() + ", as " + judge.getDeviceName() +
                    " allows")
        .severity = Severity::Remark;

  llvm::SmallDenseSet<std::tuple<unsigned, int64_t, uint32_t, unsigned>> seen;
  for (const LaneUse &use : kernel.needs.lanes)
    if (seen.insert({llvm::to_underlying(use.kind), use.value.getMin(),
                     use.sizes, use.isCertain})
            .second)
      checkLaneUse(judge, use);

  uint32_t partial = getPartialSizes(kernel);
  if (partial == 0)
    return;
  Quantity x = kernel.getWorkgroupSize().size[0];
  Location location = kernel.needs.matrices.empty()
                          ? kernel.location
                          : kernel.needs.matrices.front().location;
  if (Finding *finding =
          reportBreak(judge, location, partial,
                      "needs full subgroups and has " + Twine(x.getMin()) +
                          " invocations along x")) {
    finding->axis = 0;
    finding->actual = x.getMin();
    finding->limit = getSmallest(judge.subgroups.sizes & partial);
    if (!kernel.needs.matrices.empty())
      finding->vuid = "VUID-VkPipelineShaderStageCreateInfo-module-08987";
    markIfDefault(*finding, x);
  }
}

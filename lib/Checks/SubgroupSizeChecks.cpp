//===- SubgroupSizeChecks.cpp - Assumptions about the subgroup size -------===//
//
// Subgroup sizes are powers of two, so a set of them is a mask.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

uint32_t gpu_validation::getSizesWhere(function_ref<bool(int64_t)> predicate) {
  uint32_t sizes = 0;
  for (uint32_t size = 1; size <= largestSubgroupSize; size *= 2)
    sizes |= predicate(size) ? size : 0;
  return sizes;
}

uint32_t gpu_validation::getSubgroupSizes(const Device &device) {
  SubgroupRange range = device.getSubgroupRange();
  return getSizesWhere(
      [&](int64_t size) { return range.min <= size && size <= range.max; });
}

/// Before SPIR-V 1.6 the size is the device's `subgroupSize`, unless the host
/// lets it vary (Vulkan specification, "Varying Subgroup Size"). WebGPU's
/// implementations do let it.
static bool mayVary(const Kernel &kernel, const Device &device) {
  return device.isWebGPU() || kernel.form == Kernel::Form::WGSL ||
         device.supports(Feature::allowVaryingSubgroupSize) == Support::Yes ||
         llvm::any_of(kernel.needs.versions, [](const VersionNeed &need) {
           return !(need.version < Version{1, 6});
         });
}

uint32_t gpu_validation::getUnaskedSubgroupSizes(const Kernel &kernel,
                                                 const Device &device) {
  // Intel's drivers state a size of 32, and may fill as few as 8 lanes of it.
  constexpr uint32_t intel = 0x8086, fewestIntelLanes = 8;
  uint32_t sizes = getSubgroupSizes(device);
  if (mayVary(kernel, device) || device.getVendorID() == intel ||
      !device.isCertain(Limit::subgroupSize))
    return sizes;
  auto usual = uint32_t(device.get(Limit::subgroupSize));
  // A profile gives the least usual size, and may stand for Intel's devices.
  return device.isPortable() ? sizes & -std::min(usual, fewestIntelLanes)
                             : usual;
}

bool gpu_validation::canChooseSubgroupSize(const Device &device) {
  // A profile that leaves the range open promises no size in it.
  auto [least, most] = device.getSubgroupRange();
  return device.canRequireSubgroupSize() == Support::Yes &&
         !(device.isPortable() && least <= 4 && most == largestSubgroupSize);
}

static std::string formatSizes(uint32_t sizes, StringRef conjunction) {
  SmallVector<std::string> numbers;
  for (; sizes != 0; sizes &= sizes - 1)
    numbers.push_back(std::to_string(getSmallestSize(sizes)));
  return formatList(numbers, conjunction);
}

std::string gpu_validation::formatSubgroupSizes(uint32_t sizes) {
  return (llvm::has_single_bit(sizes) ? "subgroup size " : "subgroup sizes ") +
         formatSizes(sizes, "and");
}

std::string Judge::describeLanes(uint32_t sizes, StringRef only) const {
  std::string lanes =
      only.str() + formatSizes(sizes, "or") + (sizes == 1 ? " lane" : " lanes");
  if (subgroups.required)
    return "the subgroups that it requires have " + lanes;
  return "subgroups on " + getDeviceName() +
         (sizes == subgroups.sizes ? " have " : " may have ") + lanes;
}

/// Cooperative matrices and WGSL's `@subgroup_size` need full subgroups.
static uint32_t getPartialSizes(const Kernel &kernel) {
  if (kernel.needs.matrices.empty() &&
      !(kernel.form == Kernel::Form::WGSL && kernel.requiredSubgroupSize))
    return 0;
  std::optional<int64_t> x = kernel.getWorkgroupSize().size[0].getValue();
  return x ? getSizesWhere([&](int64_t size) { return *x % size != 0; }) : 0;
}

uint32_t
gpu_validation::getBreakingSubgroupSizes(const Kernel &kernel,
                                         const KernelHazards &hazards) {
  uint32_t sizes = getPartialSizes(kernel);
  for (const LaneHazard &hazard : hazards.lanes)
    if (isHarmful(hazard.certainty))
      sizes |= getOverrunSizes(hazard.use);
  // A race or a divergent barrier is reported, even if some size avoids it.
  for (const Fault &fault : hazards.faults)
    if (isHarmful(fault.certainty) &&
        (fault.rule == Rule::SubgroupSize || fault.rule == Rule::ZeroStep))
      sizes |= fault.subgroupSizes;
  return sizes;
}

std::optional<uint32_t>
gpu_validation::getAskedSubgroupSize(const Kernel &kernel) {
  std::optional<int64_t> asked =
      kernel.requiredSubgroupSize.value_or(Quantity()).getValue();
  if (asked && *asked > 0 && *asked <= largestSubgroupSize &&
      llvm::isPowerOf2_64(*asked))
    return uint32_t(*asked);
  return std::nullopt;
}

SubgroupPlan gpu_validation::planSubgroupSizes(const Kernel &kernel,
                                               const KernelHazards &hazards,
                                               const Device &device) {
  if (std::optional<uint32_t> asked = getAskedSubgroupSize(kernel))
    return {*asked, asked};

  uint32_t offered = getUnaskedSubgroupSizes(kernel, device);
  uint32_t breaking = getBreakingSubgroupSizes(kernel, hazards);
  uint32_t doubtful = breaking;
  for (const LaneHazard &hazard : hazards.lanes)
    doubtful |= getUnderrunSizes(hazard.use, kernel);
  if ((offered & doubtful) == 0 || kernel.stage != Stage::Compute ||
      !canChooseSubgroupSize(device))
    return {offered, std::nullopt};

  int64_t invocations = kernel.getInvocations().getMax();
  auto subgroups =
      static_cast<int64_t>(device.get(Limit::maxComputeWorkgroupSubgroups));
  uint32_t requirable =
      getSubgroupSizes(device) & getSizesWhere([&](int64_t size) {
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
    bool isBelow = *size < getSmallestSize(offered);
    finding.actual = *size;
    finding.limit =
        int64_t(isBelow ? getSmallestSize(offered) : llvm::bit_floor(offered));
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
          (device.isWebGPU() ? "'subgroup-size-control'"
                             : "subgroup size control") +
              Twine(" to require size ") + Twine(*size))) {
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

static void checkFullSubgroups(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  uint32_t partial = judge.subgroups.sizes & getPartialSizes(kernel);
  if (partial == 0)
    return;
  Quantity x = kernel.getWorkgroupSize().size[0];
  Location location = kernel.needs.matrices.empty()
                          ? kernel.location
                          : kernel.needs.matrices.front().location;
  Finding &finding =
      judge.report(Rule::SubgroupSize, location,
                   judge.getSubject() + " needs full subgroups and has " +
                       Twine(x.getMin()) + " invocations along x, but " +
                       judge.describeLanes(partial));
  finding.axis = 0;
  finding.actual = x.getMin();
  finding.limit = int64_t(getSmallestSize(partial));
  if (!kernel.needs.matrices.empty())
    finding.vuid = "VUID-VkPipelineShaderStageCreateInfo-module-08987";
  if (partial != judge.subgroups.sizes)
    markUndecided(finding);
  markIfDefault(finding, x);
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
  checkLanes(judge);
  checkFullSubgroups(judge);
}

//===- SubgroupSizeChecks.cpp - Assumptions about the subgroup size -------===//
//
// Subgroup sizes are powers of two, so a set of them is a mask.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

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

/// Whether the host can require any size that `device` has.
static bool canChooseSubgroupSize(const Device &device) {
  // A profile that leaves the range open promises no size in it.
  auto [least, most] = device.getSubgroupRange();
  return device.canRequireSubgroupSize() == Support::Yes &&
         !(device.isPortable() && least <= 4 && most == largestSubgroupSize);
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

uint32_t gpu_validation::getRequirableSubgroupSizes(const Kernel &kernel,
                                                    const Device &device) {
  if (kernel.stage != Stage::Compute || !canChooseSubgroupSize(device))
    return 0;
  int64_t invocations = kernel.getInvocations().getMax();
  auto subgroups =
      static_cast<int64_t>(device.get(Limit::maxComputeWorkgroupSubgroups));
  return getSubgroupSizes(device) & getSizesWhere([&](int64_t size) {
           return invocations <= size * subgroups;
         });
}

void gpu_validation::checkRequiredSubgroupSize(Judge &judge) {
  if (!judge.kernel.requiredSubgroupSize)
    return;
  const Quantity &asked = *judge.kernel.requiredSubgroupSize;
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
  if (!getAskedSubgroupSize(judge.kernel) || (offered & *size) == 0) {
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

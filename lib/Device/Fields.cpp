//===- Fields.cpp - The table of fields and their core minimums -----------===//

#include "Fields.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr std::array<Field, slot::count> makeTable() {
  using Kind = FieldKind;
  std::array<Field, slot::count> table;
  Structure structure;
#define ADD(name, ...) table[slot::name] = {#name, __VA_ARGS__};
  ADD(apiVersion, Kind::Version)
  ADD(spirvVersion, Kind::Version)
  ADD(vendorID, Kind::Number)
  ADD(subgroupSupportedOperations, Kind::Operations)
  ADD(subgroupSupportedStages, Kind::Stages)
  ADD(requiredSubgroupSizeStages, Kind::Stages)
#define LIMIT(name) ADD(name, Kind::Number)
#define AXES(name) ADD(name, Kind::Axes)
#define STRUCTURE(name, extension, minor)                                      \
  structure = {#name, #extension, minor};
#define FEATURE(name) ADD(name, Kind::Feature, never, structure)
#define CORE_FEATURE(name, minor) ADD(name, Kind::Feature, minor, structure)
#define EXTENSION(name, minor) ADD(name, Kind::Extension, minor)
#include "gpu-validation/Device/Fields.def"
#undef ADD
  return table;
}

static constexpr std::array<Field, slot::count> table = makeTable();

const Field &mlir::gpu_validation::getField(Slot index) { return table[index]; }

std::optional<Slot> mlir::gpu_validation::findField(StringRef name) {
  for (Slot index = 0; index < slot::count; ++index)
    if (table[index].name == name)
      return index;
  return std::nullopt;
}

namespace {
/// A row of the Vulkan specification's table "Required Limits".
struct RequiredLimit {
  Slot index;
  Numbers untilVulkan13;
  Numbers fromVulkan14;
};
} // namespace

static constexpr RequiredLimit requiredLimits[] = {
    {slot::maxComputeWorkGroupSize, {128, 128, 64}, {256, 256, 64}},
    {slot::maxComputeWorkGroupCount,
     {65535, 65535, 65535},
     {65535, 65535, 65535}},
    {slot::maxComputeWorkGroupInvocations, {128}, {256}},
    {slot::maxComputeSharedMemorySize, {16384}, {16384}},
    {slot::maxPushConstantsSize, {128}, {256}},
    {slot::maxBoundDescriptorSets, {4}, {7}},
    {slot::maxPerStageDescriptorStorageBuffers, {4}, {4}},
    {slot::maxPerStageDescriptorUniformBuffers, {12}, {15}},
    {slot::maxPerStageDescriptorStorageImages, {4}, {4}},
    {slot::maxPerStageDescriptorSampledImages, {16}, {16}},
    {slot::maxPerStageDescriptorSamplers, {16}, {16}},
    // The table says 128, but its footnote asks only for the sum of the others.
    {slot::maxPerStageResources, {44}, {200}},
    {slot::maxStorageBufferRange, {1 << 27}, {1 << 27}},
    {slot::maxUniformBufferRange, {16384}, {65536}},
    // WebGPU's limit, which Vulkan does not have.
    {slot::maxBindingsPerBindGroup, {UINT32_MAX}, {UINT32_MAX}},
    {slot::maxComputeWorkgroupSubgroups, {1}, {1}},
    // The ends of the range of sizes that a kernel may meet.
    {slot::minSubgroupSize, {1}, {1}},
    {slot::maxSubgroupSize, {128}, {128}},
};

uint32_t DeviceFields::getVulkanMinor() const {
  return stated[slot::apiVersion].value_or(Numbers{1, 0})[1];
}

Numbers DeviceFields::getCoreMinimum(Slot index) const {
  uint32_t minor = getVulkanMinor();
  if (table[index].isBoolean())
    return {minor >= table[index].guaranteedMinor};
  for (const RequiredLimit &limit : requiredLimits)
    if (limit.index == index)
      return minor >= 4 ? limit.fromVulkan14 : limit.untilVulkan13;

  switch (index) {
  case slot::apiVersion:
    return {1, 0};
  case slot::spirvVersion: {
    constexpr uint32_t spirvMinors[] = {0, 3, 5, 6};
    if (minor == 1 && get(slot::VK_KHR_spirv_1_4)[0])
      return {1, 4};
    return {1, spirvMinors[std::min(minor, 3u)]};
  }
  case slot::subgroupSize:
    return get(slot::minSubgroupSize);
  case slot::subgroupSupportedOperations:
    return {(minor >= 1 ? uint32_t(SubgroupFeature::Basic) : 0) |
            (minor >= 4 ? uint32_t(SubgroupFeature::Clustered) : 0)};
  case slot::subgroupSupportedStages:
    return {minor >= 1 ? uint32_t(Stage::Compute) : 0};
  default:
    return {};
  }
}

Numbers DeviceFields::get(Slot index) const {
  const std::optional<Numbers> &value = stated[index];
  return value ? *value : getCoreMinimum(index);
}

uint32_t DeviceFields::getOperations() const {
  uint32_t mask = get(slot::subgroupSupportedOperations)[0];
  for (auto [bit, feature] : classesWithFeatures)
    if (get(feature)[0])
      mask |= uint32_t(bit);
  return mask;
}

Error mlir::gpu_validation::verifySubgroupSize(uint64_t size) {
  if (has_single_bit(size) && size <= SubgroupRange().max)
    return Error::success();
  return makeError("a subgroup size is a power of two up to " +
                   Twine(SubgroupRange().max) + ", not " + Twine(size));
}

//===- Fields.cpp - The table of fields and their core minimums -----------===//

#include "Fields.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr std::array<SlotInfo, slot::count> makeTable() {
  using Kind = FieldKind;
  std::array<SlotInfo, slot::count> table;
  Structure structure;
#define ADD(name, ...) table[slot::name] = {#name, __VA_ARGS__};
  ADD(apiVersion, Kind::Version)
  ADD(spirvVersion, Kind::Version)
  ADD(vendorID, Kind::Number)
  ADD(subgroupSupportedOperations, Kind::Operations)
  ADD(subgroupSupportedStages, Kind::Stages)
  ADD(requiredSubgroupSizeStages, Kind::Stages)
#define LIMIT(name) ADD(name, Kind::Number, never, structure)
#define AXES(name) ADD(name, Kind::Axes, never, structure)
#define COUNT(name) ADD(name, Kind::Count, never, structure)
#define NEGATIVE(name) ADD(name, Kind::Negative, never, structure)
#define STRUCTURE(name, extension, minor)                                      \
  structure = {#name, #extension, minor};
#define FEATURE(name) ADD(name, Kind::Feature, never, structure)
#define CORE_FEATURE(name, minor) ADD(name, Kind::Feature, minor, structure)
#define EXTENSION(name, minor) ADD(name, Kind::Extension, minor)
#include "gpu-validation/Device/Fields.def"
#undef ADD
  return table;
}

static constexpr std::array<SlotInfo, slot::count> table = makeTable();

const SlotInfo &mlir::gpu_validation::getField(Slot index) {
  return table[index];
}

std::optional<Slot> mlir::gpu_validation::findField(StringRef name) {
  static const StringMap<Slot> slots = [] {
    StringMap<Slot> byName;
    for (Slot index = 0; index < slot::count; ++index)
      byName[table[index].name] = index;
    return byName;
  }();
  auto found = slots.find(name);
  return found == slots.end() ? std::nullopt : std::optional(found->second);
}

namespace {
/// A row of the Vulkan specification's table "Required Limits".
struct RequiredLimit {
  Slot index;
  Numbers untilVulkan13;
  Numbers fromVulkan14 = untilVulkan13;
};
} // namespace

static constexpr RequiredLimit requiredLimits[] = {
    {slot::maxComputeWorkGroupSize, {128, 128, 64}, {256, 256, 64}},
    {slot::maxComputeWorkGroupCount, {65535, 65535, 65535}},
    {slot::maxComputeWorkGroupInvocations, {128}, {256}},
    {slot::maxComputeSharedMemorySize, {16384}},
    {slot::maxPushConstantsSize, {128}, {256}},
    {slot::maxBoundDescriptorSets, {4}, {7}},
    {slot::maxPerStageDescriptorStorageBuffers, {4}},
    {slot::maxPerStageDescriptorUniformBuffers, {12}, {15}},
    {slot::maxPerStageDescriptorStorageImages, {4}},
    {slot::maxPerStageDescriptorSampledImages, {16}},
    {slot::maxPerStageDescriptorSamplers, {16}},
    {slot::maxPerStageDescriptorInputAttachments, {4}},
    {slot::maxStorageBufferRange, {1 << 27}},
    {slot::maxUniformBufferRange, {16384}, {65536}},
    {slot::maxComputeWorkgroupSubgroups, {1}},
    // The ends of the range of sizes that a kernel may meet.
    {slot::minSubgroupSize, {1}},
    {slot::maxSubgroupSize, {128}},

    {slot::maxVertexInputAttributes, {16}},
    {slot::maxVertexOutputComponents, {64}},
    {slot::maxTessellationControlPerVertexInputComponents, {64}},
    {slot::maxTessellationControlPerVertexOutputComponents, {64}},
    {slot::maxTessellationEvaluationInputComponents, {64}},
    {slot::maxTessellationEvaluationOutputComponents, {64}},
    {slot::maxGeometryInputComponents, {64}},
    {slot::maxGeometryOutputComponents, {64}},
    {slot::maxFragmentInputComponents, {64}},
    {slot::maxFragmentOutputAttachments, {4}},
    {slot::maxColorAttachments, {4}, {8}},
    {slot::minTexelOffset, {8}},
    {slot::maxTexelOffset, {7}},
    {slot::minTexelGatherOffset, {8}},
    {slot::maxTexelGatherOffset, {7}},

    // These hold only with descriptor indexing.
    {slot::maxPerStageDescriptorUpdateAfterBindStorageBuffers, {500000}},
    {slot::maxPerStageDescriptorUpdateAfterBindUniformBuffers, {12}},
    {slot::maxPerStageDescriptorUpdateAfterBindStorageImages, {500000}},
    {slot::maxPerStageDescriptorUpdateAfterBindSampledImages, {500000}},
    {slot::maxPerStageDescriptorUpdateAfterBindSamplers, {500000}},
    {slot::maxPerStageDescriptorUpdateAfterBindInputAttachments, {4}},
    {slot::maxPerStageUpdateAfterBindResources, {500000}},

    {slot::maxTaskWorkGroupSize, {128, 128, 128}},
    {slot::maxTaskWorkGroupInvocations, {128}},
    {slot::maxTaskSharedMemorySize, {32768}},
    {slot::maxTaskPayloadSize, {16384}},
    {slot::maxTaskPayloadAndSharedMemorySize, {32768}},
    {slot::maxMeshWorkGroupSize, {128, 128, 128}},
    {slot::maxMeshWorkGroupInvocations, {128}},
    {slot::maxMeshSharedMemorySize, {28672}},
    {slot::maxMeshPayloadAndSharedMemorySize, {28672}},
    {slot::maxMeshOutputComponents, {128}},
    {slot::maxMeshOutputVertices, {256}},
    {slot::maxMeshOutputPrimitives, {256}},
};

/// The table says 128, but its footnote asks for no more than the sum of the
/// device's own limits.
static uint32_t getLeastResources(const DeviceFields &fields) {
  if (fields.getVulkanMinor() >= 4)
    return 200;
  uint64_t sum = 0;
  for (Slot index :
       {slot::maxPerStageDescriptorUniformBuffers,
        slot::maxPerStageDescriptorStorageBuffers,
        slot::maxPerStageDescriptorSampledImages,
        slot::maxPerStageDescriptorStorageImages,
        slot::maxPerStageDescriptorInputAttachments, slot::maxColorAttachments})
    sum += fields.get(index)[0];
  return std::min<uint64_t>(sum, 128);
}

/// Vulkan 1.2 has the extension's commands, but need not have its features.
static bool hasDescriptorIndexing(const Stated &stated) {
  return stated[slot::descriptorIndexing] == Numbers{1} ||
         stated[slot::VK_EXT_descriptor_indexing] == Numbers{1};
}

uint32_t DeviceFields::getVulkanMinor() const {
  return stated[slot::apiVersion].value_or(Numbers{1, 0})[1];
}

Numbers DeviceFields::getCoreMinimum(Slot index) const {
  uint32_t minor = getVulkanMinor();
  if (table[index].isBoolean())
    return {minor >= table[index].guaranteedMinor};
  if (isUpdateAfterBindLimit(index) && !hasDescriptorIndexing(stated))
    return {0};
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
  case slot::vendorID:
  case slot::requiredSubgroupSizeStages:
    return {};
  case slot::maxPerStageResources:
    return {getLeastResources(*this)};
  case slot::subgroupSize:
    return get(slot::minSubgroupSize);
  case slot::subgroupSupportedOperations:
    return {(minor >= 1 ? uint32_t(SubgroupFeature::Basic) : 0) |
            (minor >= 4 ? uint32_t(SubgroupFeature::Clustered) : 0)};
  case slot::subgroupSupportedStages:
    return {minor >= 1 ? uint32_t(Stage::Compute) : 0};
  default:
    // The rest are WebGPU's limits, which Vulkan does not have.
    return {UINT32_MAX};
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

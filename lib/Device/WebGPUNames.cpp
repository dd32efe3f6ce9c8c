//===- WebGPUNames.cpp - WebGPU's names for limits and features -----------===//
//
// From "Limits" and "Feature Index" in the WebGPU specification.
//
//===----------------------------------------------------------------------===//

#include "WebGPUNames.h"

#include "gpu-validation/Device/WebGPU.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

static constexpr WebGPULimit webgpuLimits[] = {
    {"maxComputeWorkgroupSizeX", slot::maxComputeWorkGroupSize, 0},
    {"maxComputeWorkgroupSizeY", slot::maxComputeWorkGroupSize, 1},
    {"maxComputeWorkgroupSizeZ", slot::maxComputeWorkGroupSize, 2},
    {"maxComputeWorkgroupsPerDimension", slot::maxComputeWorkGroupCount},
    {"maxComputeInvocationsPerWorkgroup", slot::maxComputeWorkGroupInvocations},
    {"maxComputeWorkgroupStorageSize", slot::maxComputeSharedMemorySize},
    {"maxImmediateSize", slot::maxPushConstantsSize},
    {"maxBindGroups", slot::maxBoundDescriptorSets},
    {"maxBindingsPerBindGroup", slot::maxBindingsPerBindGroup},
    {"maxStorageBuffersPerShaderStage",
     slot::maxPerStageDescriptorStorageBuffers},
    {"maxStorageBuffersInVertexStage", slot::maxStorageBuffersInVertexStage},
    {"maxStorageBuffersInFragmentStage",
     slot::maxStorageBuffersInFragmentStage},
    {"maxUniformBuffersPerShaderStage",
     slot::maxPerStageDescriptorUniformBuffers},
    {"maxStorageTexturesPerShaderStage",
     slot::maxPerStageDescriptorStorageImages},
    {"maxStorageTexturesInVertexStage", slot::maxStorageTexturesInVertexStage},
    {"maxStorageTexturesInFragmentStage",
     slot::maxStorageTexturesInFragmentStage},
    {"maxSampledTexturesPerShaderStage",
     slot::maxPerStageDescriptorSampledImages},
    {"maxSamplersPerShaderStage", slot::maxPerStageDescriptorSamplers},
    {"maxStorageBufferBindingSize", slot::maxStorageBufferRange},
    {"maxUniformBufferBindingSize", slot::maxUniformBufferRange},
    {"maxVertexAttributes", slot::maxVertexInputAttributes},
    {"maxInterStageShaderVariables", slot::maxInterStageShaderVariables},
    {"maxColorAttachments", slot::maxColorAttachments},
    // An adapter states these two, and a program cannot ask for them.
    {"subgroupMinSize", slot::minSubgroupSize},
    {"subgroupMaxSize", slot::maxSubgroupSize},
};

static constexpr Slot coreFeatures[] = {
    slot::coreFeaturesAndLimits, slot::imageCubeArray, slot::sampleRateShading};
static constexpr Slot halves[] = {
    slot::shaderFloat16, slot::storageBuffer16BitAccess,
    slot::uniformAndStorageBuffer16BitAccess, slot::storagePushConstant16,
    slot::storageInputOutput16};
static constexpr Slot clipDistances[] = {slot::shaderClipDistance};
static constexpr Slot dualSourceBlending[] = {slot::dualSrcBlend};
static constexpr Slot primitiveIndex[] = {slot::geometryShader};
static constexpr Slot sizeControl[] = {slot::subgroupSizeControl};
static constexpr uint32_t subgroupOperations =
    plainClasses & ~uint32_t(SubgroupFeature::Clustered);

static constexpr WebGPUFeature webgpuFeatures[] = {
    {"core-features-and-limits", coreFeatures},
    {"shader-f16", halves},
    {"clip-distances", clipDistances},
    {"dual-source-blending", dualSourceBlending},
    {"primitive-index", primitiveIndex},
    {"subgroups", {}, subgroupOperations},
    {"subgroup-size-control", sizeControl, subgroupOperations},
};

static constexpr StringRef uncheckedNames[] = {
    "maxTextureDimension1D",
    "maxTextureDimension2D",
    "maxTextureDimension3D",
    "maxTextureArrayLayers",
    "maxBindGroupsPlusVertexBuffers",
    "maxDynamicUniformBuffersPerPipelineLayout",
    "maxDynamicStorageBuffersPerPipelineLayout",
    "minUniformBufferOffsetAlignment",
    "minStorageBufferOffsetAlignment",
    "maxVertexBuffers",
    "maxBufferSize",
    "maxVertexBufferArrayStride",
    "maxColorAttachmentBytesPerSample",
    "depth-clip-control",
    "depth32float-stencil8",
    "texture-compression-bc",
    "texture-compression-bc-sliced-3d",
    "texture-compression-etc2",
    "texture-compression-astc",
    "texture-compression-astc-sliced-3d",
    "timestamp-query",
    "indirect-first-instance",
    "rg11b10ufloat-renderable",
    "bgra8unorm-storage",
    "float32-filterable",
    "float32-blendable",
    "texture-formats-tier1",
    "texture-formats-tier2",
    "texture-component-swizzle"};

ArrayRef<WebGPULimit> gpu_validation::getWebGPULimits() { return webgpuLimits; }
ArrayRef<WebGPUFeature> gpu_validation::getWebGPUFeatures() {
  return webgpuFeatures;
}
ArrayRef<StringRef> gpu_validation::getUncheckedWebGPUNames() {
  return uncheckedNames;
}

bool WebGPUFeature::isIn(const DeviceFields &fields) const {
  return features.empty() ? (fields.getOperations() & operations) != 0
                          : fields.get(features.front())[0] != 0;
}

StringRef gpu_validation::getWebGPUName(Limit limit, unsigned axis) {
  for (const WebGPULimit &row : webgpuLimits)
    if (row.index == getSlot(limit) && row.axis.value_or(axis) == axis)
      return row.name;
  return "";
}

StringRef gpu_validation::getWebGPUName(Feature feature) {
  for (const WebGPUFeature &row : webgpuFeatures)
    if (is_contained(row.features, getSlot(feature)))
      return row.name;
  return "";
}

StringRef gpu_validation::getWebGPUName(SubgroupFeature feature) {
  return subgroupOperations & uint32_t(feature) ? "subgroups" : "";
}

void gpu_validation::writeWebGPUDescriptor(const Device &wanted,
                                           const Device &base,
                                           raw_ostream &os) {
  const DeviceFields &fields = DeviceFields::of(wanted);
  const DeviceFields &defaults = DeviceFields::of(base);
  json::OStream out(os, /*IndentSize=*/2);
  auto writeFeatures = [&] {
    for (const WebGPUFeature &feature : webgpuFeatures)
      if (feature.isIn(fields) && !feature.isIn(defaults))
        out.value(feature.name);
  };
  auto writeLimits = [&] {
    for (const auto &[name, index, axis] : webgpuLimits) {
      Numbers numbers = fields.get(index);
      uint32_t value = axis ? numbers[*axis] : *max_element(numbers);
      if (!isSubgroupSize(index) &&
          value > defaults.get(index)[axis.value_or(0)])
        out.attribute(name, value);
    }
  };
  out.object([&] {
    out.attributeArray("requiredFeatures", writeFeatures);
    out.attributeObject("requiredLimits", writeLimits);
  });
  os << '\n';
}

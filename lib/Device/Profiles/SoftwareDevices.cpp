//===- SoftwareDevices.cpp - Drivers that run on the processor ------------===//
//
// Figures belong to a driver version, not to a chip. Those from
// vulkan.gpuinfo.org (Sascha Willems) are used under CC BY 4.0. An empty
// `unknownFeatures` says that the list of features is complete.
//
//===----------------------------------------------------------------------===//

#include "Device/Profiles.h"

using namespace mlir::gpu_validation;

namespace {
constexpr Setting lavapipe[] = {
    {"apiVersion", "1.3"},
    {"portable", "false"},
    {"vendorID", "0x10005"},
    {"maxComputeWorkGroupSize", "1024,1024,1024"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "8"},
    {"maxPerStageDescriptorStorageBuffers", "32"},
    {"maxPerStageDescriptorUniformBuffers", "15"},
    {"maxPerStageDescriptorStorageImages", "64"},
    {"maxPerStageDescriptorSampledImages", "128"},
    {"maxPerStageDescriptorSamplers", "32"},
    {"maxPerStageResources", "128"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "32"},
    {"subgroupSize", "8"},
    {"minSubgroupSize", "8"},
    {"maxSubgroupSize", "8"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "32"},
    {"maxVertexOutputComponents", "128"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryInputComponents", "64"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "128"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-32"},
    {"maxTexelOffset", "31"},
    {"minTexelGatherOffset", "-32"},
    {"maxTexelGatherOffset", "31"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "65536"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "65536"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "65536"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "65536"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "65536"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "65536"},
    {"maxPerStageUpdateAfterBindResources", "65536"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"requiredSubgroupSizeStages", "fragment,compute"},
    {"features",
     "geometryShader,tessellationShader,shaderFloat64,shaderInt64,"
     "shaderInt16,shaderTessellationAndGeometryPointSize,"
     "shaderImageGatherExtended,shaderStorageImageMultisample,"
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,shaderClipDistance,"
     "shaderCullDistance,imageCubeArray,sampleRateShading,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "storageBuffer16BitAccess,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,"
     "storageBuffer8BitAccess,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "scalarBlockLayout,shaderBufferInt64Atomics,shaderSharedInt64Atomics,"
     "shaderFloat16,shaderInt8,shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,"
     "shaderBufferFloat32AtomicMinMax,shaderSharedFloat32AtomicMinMax,"
     "shaderImageFloat32AtomicMinMax,shaderBufferFloat32AtomicAdd,"
     "shaderSharedFloat32AtomicAdd,shaderImageFloat32AtomicAdd,"
     "shaderImageFloat32Atomics,shaderBufferFloat32Atomics,"
     "shaderSharedFloat32Atomics,shaderSubgroupClock,shaderDeviceClock,"
     "transformFeedback,geometryStreams,VK_KHR_shader_clock,"
     "VK_EXT_post_depth_coverage,VK_EXT_shader_atomic_float,"
     "VK_EXT_shader_atomic_float2,VK_EXT_shader_stencil_export,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer,VK_GOOGLE_decorate_string,"
     "VK_GOOGLE_hlsl_functionality1"},
    {"unknownFeatures", ""},
};

constexpr Setting swiftshader[] = {
    {"apiVersion", "1.3"},
    {"portable", "false"},
    {"vendorID", "0x1ae0"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "30"},
    {"maxPerStageDescriptorUniformBuffers", "15"},
    {"maxPerStageDescriptorStorageImages", "16"},
    {"maxPerStageDescriptorSampledImages", "200"},
    {"maxPerStageDescriptorSamplers", "64"},
    {"maxPerStageResources", "200"},
    {"maxStorageBufferRange", "1073741824"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "64"},
    {"subgroupSize", "4"},
    {"minSubgroupSize", "4"},
    {"maxSubgroupSize", "4"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "128"},
    {"maxFragmentInputComponents", "128"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-8"},
    {"maxTexelGatherOffset", "7"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "15"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "8"},
    {"maxPerStageUpdateAfterBindResources", "500000"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad"},
    {"subgroupSupportedStages", "vertex,fragment,compute"},
    {"requiredSubgroupSizeStages", "vertex,fragment,compute"},
    {"features",
     "shaderStorageImageMultisample,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,shaderClipDistance,"
     "shaderCullDistance,imageCubeArray,sampleRateShading,"
     "shaderStorageImageWriteWithoutFormat,fragmentStoresAndAtomics,"
     "vertexPipelineStoresAndAtomics,runtimeDescriptorArray,"
     "shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,scalarBlockLayout,"
     "descriptorIndexing,vulkanMemoryModelAvailabilityVisibilityChains,"
     "VK_EXT_shader_stencil_export,VK_GOOGLE_decorate_string,"
     "VK_GOOGLE_hlsl_functionality1,VK_GOOGLE_user_type"},
    {"unknownFeatures", ""},
};

constexpr Profile softwareDevices[] = {
    {"lavapipe", "lavapipe, Mesa 22.3.6, 256-bit vectors", "vulkaninfo",
     lavapipe},
    {"swiftshader", "SwiftShader, June 2026",
     "SwiftShader's source code, and for graphics and bindless limits report "
     "38278 on vulkan.gpuinfo.org (Sascha Willems), CC BY 4.0",
     swiftshader},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getSoftwareDevices() {
  return softwareDevices;
}

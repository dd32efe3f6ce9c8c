//===- DesktopProfiles.cpp - LunarG's desktop baselines -------------------===//
//
// These merge real devices, among them Intel's and Apple's, whose subgroups may
// be smaller than the usual size that they state.
//
//===----------------------------------------------------------------------===//

#include "Device/Profiles.h"

using namespace mlir::gpu_validation;

namespace {
constexpr Setting desktop[] = {
    {"apiVersion", "1.2"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "8"},
    {"maxPerStageDescriptorStorageBuffers", "31"},
    {"maxPerStageDescriptorUniformBuffers", "15"},
    {"maxPerStageDescriptorStorageImages", "8"},
    {"maxPerStageDescriptorSampledImages", "128"},
    {"maxPerStageDescriptorSamplers", "16"},
    {"maxPerStageResources", "159"},
    {"maxStorageBufferRange", "1073741820"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "32"},
    {"subgroupSize", "32"},
    {"minSubgroupSize", "4"},
    {"maxSubgroupSize", "128"},
    {"maxPerStageDescriptorInputAttachments", "7"},
    {"maxVertexInputAttributes", "29"},
    {"maxVertexOutputComponents", "124"},
    {"maxTessellationControlPerVertexInputComponents", "124"},
    {"maxTessellationControlPerVertexOutputComponents", "124"},
    {"maxTessellationEvaluationInputComponents", "124"},
    {"maxTessellationEvaluationOutputComponents", "124"},
    {"maxFragmentInputComponents", "116"},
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
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "64"},
    {"maxPerStageUpdateAfterBindResources", "500000"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad"},
    {"subgroupSupportedStages", "tessellation_control,fragment,compute"},
    {"features",
     "tessellationShader,shaderInt16,shaderTessellationAndGeometryPointSize,"
     "shaderImageGatherExtended,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,shaderClipDistance,"
     "imageCubeArray,sampleRateShading,shaderStorageImageWriteWithoutFormat,"
     "multiViewport,fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics,"
     "dualSrcBlend,storageBuffer16BitAccess,"
     "uniformAndStorageBuffer16BitAccess,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,variablePointersStorageBuffer,"
     "variablePointers,storageBuffer8BitAccess,"
     "uniformAndStorageBuffer8BitAccess,bufferDeviceAddress,"
     "runtimeDescriptorArray,shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat32,scalarBlockLayout,shaderInt8,"
     "descriptorIndexing,shaderOutputViewportIndex,shaderOutputLayer,"
     "shaderDemoteToHelperInvocation,subgroupSizeControl,"
     "computeFullSubgroups,shaderBufferFloat32Atomics,"
     "shaderSharedFloat32Atomics,VK_KHR_format_feature_flags2,"
     "VK_KHR_shader_non_semantic_info,"
     "VK_EXT_shader_demote_to_helper_invocation,VK_EXT_shader_atomic_float,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer"},
};

constexpr Setting desktop2026[] = {
    {"apiVersion", "1.4"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "8"},
    {"maxPerStageDescriptorStorageBuffers", "31"},
    {"maxPerStageDescriptorUniformBuffers", "31"},
    {"maxPerStageDescriptorStorageImages", "16"},
    {"maxPerStageDescriptorSampledImages", "200"},
    {"maxPerStageDescriptorSamplers", "16"},
    {"maxPerStageResources", "200"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "32"},
    {"minSubgroupSize", "4"},
    {"maxPerStageDescriptorInputAttachments", "7"},
    {"maxVertexInputAttributes", "29"},
    {"maxVertexOutputComponents", "124"},
    {"maxTessellationControlPerVertexInputComponents", "124"},
    {"maxTessellationControlPerVertexOutputComponents", "124"},
    {"maxTessellationEvaluationInputComponents", "124"},
    {"maxTessellationEvaluationOutputComponents", "124"},
    {"maxFragmentInputComponents", "116"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-8"},
    {"maxTexelGatherOffset", "7"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "1000000"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "1000000"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "1000000"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "1000000"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "64"},
    {"maxPerStageUpdateAfterBindResources", "1000000"},
    {"subgroupSupportedOperations",
     "basic,vote,ballot,shuffle,shuffle_relative,clustered,quad,rotate,"
     "rotate_clustered"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"features",
     "shaderInt64,shaderClipDistance,shaderStorageImageWriteWithoutFormat,"
     "multiViewport,vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,uniformAndStorageBuffer8BitAccess,"
     "runtimeDescriptorArray,shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,descriptorIndexing,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "shaderBufferFloat32Atomics,shaderSharedFloat32Atomics,"
     "VK_EXT_shader_atomic_float,VK_EXT_shader_viewport_index_layer"},
};

constexpr Profile desktopProfiles[] = {
    {"desktop", "LunarG desktop baseline 2024",
     "LunarG, VP_LUNARG_desktop_baseline_2024", desktop},
    {"desktop2026", "LunarG desktop baseline 2026",
     "LunarG, VP_LUNARG_desktop_baseline_2026", desktop2026},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getDesktopProfiles() {
  return desktopProfiles;
}

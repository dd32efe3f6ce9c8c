//===- AndroidProfiles.cpp - Google's profiles for Android ----------------===//
//
// Each holds the best of its own figures, those of the profiles that it
// requires, and the core minimums.
//
//===----------------------------------------------------------------------===//

#include "Device/Profiles.h"

using namespace mlir::gpu_validation;

namespace {
constexpr Setting android2021[] = {
    {"apiVersion", "1.0"},
    {"maxComputeWorkGroupSize", "128,128,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "128"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "4"},
    {"maxPerStageDescriptorUniformBuffers", "12"},
    {"maxPerStageDescriptorStorageImages", "4"},
    {"maxPerStageDescriptorSampledImages", "16"},
    {"maxPerStageDescriptorSamplers", "16"},
    {"maxPerStageResources", "44"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "16384"},
    {"maxPerStageDescriptorInputAttachments", "4"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "64"},
    {"maxFragmentInputComponents", "64"},
    {"maxFragmentOutputAttachments", "4"},
    {"maxColorAttachments", "4"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"features",
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,fragmentStoresAndAtomics,"
     "variablePointersStorageBuffer,VK_KHR_storage_buffer_storage_class,"
     "VK_KHR_variable_pointers"},
};

constexpr Setting android2022[] = {
    {"apiVersion", "1.1"},
    {"maxComputeWorkGroupSize", "128,128,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "128"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "4"},
    {"maxPerStageDescriptorUniformBuffers", "12"},
    {"maxPerStageDescriptorStorageImages", "4"},
    {"maxPerStageDescriptorSampledImages", "16"},
    {"maxPerStageDescriptorSamplers", "16"},
    {"maxPerStageResources", "44"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "16384"},
    {"maxPerStageDescriptorInputAttachments", "4"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "64"},
    {"maxFragmentInputComponents", "64"},
    {"maxFragmentOutputAttachments", "4"},
    {"maxColorAttachments", "4"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"features",
     "shaderInt16,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,fragmentStoresAndAtomics,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers"},
};

constexpr Setting android2025[] = {
    {"apiVersion", "1.1"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "35"},
    {"maxPerStageDescriptorUniformBuffers", "36"},
    {"maxPerStageDescriptorStorageImages", "8"},
    {"maxPerStageDescriptorSampledImages", "48"},
    {"maxPerStageDescriptorSamplers", "32"},
    {"maxPerStageResources", "224"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "128"},
    {"maxFragmentInputComponents", "112"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"features",
     "shaderInt16,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,shaderStorageImageReadWithoutFormat,"
     "fragmentStoresAndAtomics,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,scalarBlockLayout,"
     "vulkanMemoryModel,VK_KHR_shader_float_controls,"
     "VK_KHR_vulkan_memory_model"},
};

constexpr Setting android15[] = {
    {"apiVersion", "1.3"},
    {"maxComputeWorkGroupSize", "128,128,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "128"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "12"},
    {"maxPerStageDescriptorUniformBuffers", "13"},
    {"maxPerStageDescriptorStorageImages", "4"},
    {"maxPerStageDescriptorSampledImages", "128"},
    {"maxPerStageDescriptorSamplers", "128"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "16384"},
    {"maxPerStageDescriptorInputAttachments", "4"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "64"},
    {"maxFragmentInputComponents", "64"},
    {"maxFragmentOutputAttachments", "4"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative"},
    {"features",
     "shaderInt16,shaderImageGatherExtended,"
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,fragmentStoresAndAtomics,"
     "storageBuffer16BitAccess,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,"
     "storageBuffer8BitAccess,scalarBlockLayout,shaderFloat16,shaderInt8"},
};

constexpr Setting android16[] = {
    {"apiVersion", "1.3"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "12"},
    {"maxPerStageDescriptorUniformBuffers", "15"},
    {"maxPerStageDescriptorStorageImages", "4"},
    {"maxPerStageDescriptorSampledImages", "128"},
    {"maxPerStageDescriptorSamplers", "128"},
    {"maxPerStageResources", "200"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxPerStageDescriptorInputAttachments", "4"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "72"},
    {"maxFragmentInputComponents", "64"},
    {"maxFragmentOutputAttachments", "4"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,rotate"},
    {"subgroupSupportedStages", "compute"},
    {"features",
     "shaderInt16,shaderImageGatherExtended,"
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,fragmentStoresAndAtomics,"
     "storageBuffer16BitAccess,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,"
     "storageBuffer8BitAccess,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,scalarBlockLayout,shaderFloat16,"
     "shaderInt8,shaderExpectAssume,shaderFloatControls2,"
     "shaderSubgroupRotate,shaderMaximalReconvergence,"
     "shaderSubgroupUniformControlFlow,transformFeedback,"
     "VK_KHR_shader_expect_assume,VK_KHR_shader_float_controls2,"
     "VK_KHR_shader_subgroup_rotate,VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_subgroup_uniform_control_flow"},
};

constexpr Setting android17[] = {
    {"apiVersion", "1.4"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "7"},
    {"maxPerStageDescriptorStorageBuffers", "35"},
    {"maxPerStageDescriptorUniformBuffers", "36"},
    {"maxPerStageDescriptorStorageImages", "8"},
    {"maxPerStageDescriptorSampledImages", "48"},
    {"maxPerStageDescriptorSamplers", "32"},
    {"maxPerStageResources", "224"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "128"},
    {"maxFragmentInputComponents", "112"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"features",
     "shaderInt64,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,storageInputOutput16,"
     "shaderDrawParameters,runtimeDescriptorArray,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderBufferInt64Atomics,shaderFloat16,descriptorIndexing,"
     "maintenance8,maintenance9,shaderMaximalReconvergence,"
     "shaderQuadControl,shaderSubgroupUniformControlFlow,transformFeedback,"
     "workgroupMemoryExplicitLayout,VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_quad_control,"
     "VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_workgroup_memory_explicit_layout"},
};

constexpr Profile androidProfiles[] = {
    {"android2021", "Android baseline 2021",
     "Google, VP_ANDROID_vulkan_profile_2021", android2021},
    {"android2022", "Android baseline 2022",
     "Google, VP_ANDROID_vulkan_profile_2022", android2022},
    {"android2025", "Android baseline 2025",
     "Google, VP_ANDROID_vulkan_profile_2025", android2025},
    {"android15", "chips launched with Android 15",
     "Google, VP_ANDROID_15_requirements", android15},
    {"android16", "chips launched with Android 16",
     "Google, VP_ANDROID_16_requirements", android16},
    {"android17", "chips launched with Android 17",
     "Google, VP_ANDROID_17_requirements", android17},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getAndroidProfiles() {
  return androidProfiles;
}

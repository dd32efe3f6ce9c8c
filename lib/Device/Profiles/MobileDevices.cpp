//===- MobileDevices.cpp - GPUs of phones and small boards ----------------===//
//
// Figures belong to a driver version, not to a chip. Those from
// vulkan.gpuinfo.org (Sascha Willems) are used under CC BY 4.0. An empty
// `unknownFeatures` says that the list of features is complete.
//
//===----------------------------------------------------------------------===//

#include "Device/Profiles.h"

using namespace mlir::gpu_validation;

namespace {
constexpr Setting adreno650[] = {
    {"apiVersion", "1.1"},
    {"portable", "false"},
    {"vendorID", "0x5143"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "524288"},
    {"maxPerStageDescriptorUniformBuffers", "524288"},
    {"maxPerStageDescriptorStorageImages", "524288"},
    {"maxPerStageDescriptorSampledImages", "524288"},
    {"maxPerStageDescriptorSamplers", "524288"},
    {"maxPerStageResources", "1572864"},
    {"maxStorageBufferRange", "536870912"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "16"},
    {"subgroupSize", "64"},
    {"minSubgroupSize", "64"},
    {"maxSubgroupSize", "128"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "32"},
    {"maxVertexOutputComponents", "128"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryInputComponents", "128"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "112"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-16"},
    {"maxTexelOffset", "15"},
    {"minTexelGatherOffset", "-32"},
    {"maxTexelGatherOffset", "31"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative"},
    {"subgroupSupportedStages", "compute"},
    {"requiredSubgroupSizeStages", "compute"},
    {"features",
     "geometryShader,tessellationShader,shaderInt16,"
     "shaderImageGatherExtended,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,shaderClipDistance,"
     "shaderCullDistance,imageCubeArray,sampleRateShading,"
     "shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,fragmentStoresAndAtomics,"
     "vertexPipelineStoresAndAtomics,dualSrcBlend,storageBuffer16BitAccess,"
     "shaderDrawParameters,variablePointersStorageBuffer,variablePointers,"
     "bufferDeviceAddress,shaderDenormFlushToZeroFloat16,"
     "shaderDenormFlushToZeroFloat32,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,scalarBlockLayout,shaderFloat16,"
     "shaderInt8,shaderSubgroupExtendedTypes,uniformBufferStandardLayout,"
     "vulkanMemoryModel,vulkanMemoryModelDeviceScope,"
     "vulkanMemoryModelAvailabilityVisibilityChains,subgroupSizeControl,"
     "computeFullSubgroups,fragmentDensityMap,transformFeedback,"
     "geometryStreams,VK_KHR_buffer_device_address,"
     "VK_KHR_shader_float_controls,VK_KHR_spirv_1_4,"
     "VK_KHR_vulkan_memory_model,VK_EXT_fragment_density_map"},
    {"unknownFeatures", ""},
};

constexpr Setting adreno740[] = {
    {"apiVersion", "1.3"},
    {"portable", "false"},
    {"vendorID", "0x5143"},
    {"maxComputeWorkGroupSize", "1024,1024,1024"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "2048"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "7"},
    {"maxPerStageDescriptorStorageBuffers", "16777216"},
    {"maxPerStageDescriptorUniformBuffers", "16777216"},
    {"maxPerStageDescriptorStorageImages", "16777216"},
    {"maxPerStageDescriptorSampledImages", "16777216"},
    {"maxPerStageDescriptorSamplers", "16777216"},
    {"maxPerStageResources", "16777216"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "16"},
    {"subgroupSize", "128"},
    {"minSubgroupSize", "64"},
    {"maxSubgroupSize", "128"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "32"},
    {"maxVertexOutputComponents", "128"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryInputComponents", "64"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "124"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-16"},
    {"maxTexelOffset", "15"},
    {"minTexelGatherOffset", "-32"},
    {"maxTexelGatherOffset", "31"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "16777216"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "16777216"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "16777216"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "16777216"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "16777216"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "8"},
    {"maxPerStageUpdateAfterBindResources", "16777216"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute"},
    {"requiredSubgroupSizeStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute,task,mesh,ray_generation,any_hit,closest_hit,miss,"
     "intersection,callable"},
    {"features",
     "geometryShader,tessellationShader,shaderInt16,"
     "shaderTessellationAndGeometryPointSize,shaderImageGatherExtended,"
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,shaderClipDistance,"
     "shaderCullDistance,imageCubeArray,sampleRateShading,"
     "shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "storageBuffer16BitAccess,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,runtimeDescriptorArray,"
     "shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormFlushToZeroFloat16,shaderDenormFlushToZeroFloat32,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,scalarBlockLayout,shaderFloat16,"
     "descriptorIndexing,shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,fragmentDensityMap,"
     "transformFeedback,geometryStreams,VK_EXT_fragment_density_map,"
     "VK_EXT_post_depth_coverage,VK_EXT_shader_stencil_export,"
     "VK_EXT_shader_viewport_index_layer"},
    {"unknownFeatures", ""},
};

constexpr Setting maliG57[] = {
    {"apiVersion", "1.1"},
    {"portable", "false"},
    {"vendorID", "0x13b5"},
    {"maxComputeWorkGroupSize", "512,512,512"},
    {"maxComputeWorkGroupCount", "4294967295,4294967295,4294967295"},
    {"maxComputeWorkGroupInvocations", "512"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "500000"},
    {"maxPerStageDescriptorUniformBuffers", "36"},
    {"maxPerStageDescriptorStorageImages", "500000"},
    {"maxPerStageDescriptorSampledImages", "500000"},
    {"maxPerStageDescriptorSamplers", "500000"},
    {"maxPerStageResources", "500000"},
    {"maxStorageBufferRange", "268435456"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "32"},
    {"subgroupSize", "16"},
    {"minSubgroupSize", "16"},
    {"maxSubgroupSize", "16"},
    {"maxPerStageDescriptorInputAttachments", "9"},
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
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-8"},
    {"maxTexelGatherOffset", "7"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "36"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "9"},
    {"maxPerStageUpdateAfterBindResources", "500000"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"requiredSubgroupSizeStages", "fragment,compute"},
    {"features",
     "geometryShader,tessellationShader,shaderInt16,"
     "shaderImageGatherExtended,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,fragmentStoresAndAtomics,"
     "storageBuffer16BitAccess,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,storageInputOutput16,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,"
     "storageBuffer8BitAccess,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,bufferDeviceAddress,runtimeDescriptorArray,"
     "shaderInputAttachmentArrayDynamicIndexing,"
     "shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderInputAttachmentArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormPreserveFloat16,shaderDenormPreserveFloat32,"
     "shaderDenormFlushToZeroFloat16,shaderDenormFlushToZeroFloat32,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTZFloat16,"
     "shaderRoundingModeRTZFloat32,scalarBlockLayout,shaderFloat16,"
     "shaderInt8,shaderSubgroupExtendedTypes,uniformBufferStandardLayout,"
     "vulkanMemoryModel,vulkanMemoryModelDeviceScope,"
     "vulkanMemoryModelAvailabilityVisibilityChains,subgroupSizeControl,"
     "computeFullSubgroups,fragmentDensityMap,transformFeedback,"
     "VK_KHR_8bit_storage,VK_KHR_buffer_device_address,"
     "VK_KHR_shader_float_controls,VK_KHR_spirv_1_4,"
     "VK_KHR_vulkan_memory_model,VK_EXT_descriptor_indexing,"
     "VK_KHR_shader_non_semantic_info,VK_EXT_fragment_density_map,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote"},
    {"unknownFeatures", ""},
};

constexpr Setting powerVRGE8320[] = {
    {"apiVersion", "1.1"},
    {"portable", "false"},
    {"vendorID", "0x1010"},
    {"maxComputeWorkGroupSize", "512,512,64"},
    {"maxComputeWorkGroupCount", "65536,65536,65536"},
    {"maxComputeWorkGroupInvocations", "512"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "128"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "64"},
    {"maxPerStageDescriptorUniformBuffers", "64"},
    {"maxPerStageDescriptorStorageImages", "8"},
    {"maxPerStageDescriptorSampledImages", "48"},
    {"maxPerStageDescriptorSamplers", "32"},
    {"maxPerStageResources", "224"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "134217728"},
    {"subgroupSize", "1"},
    {"minSubgroupSize", "1"},
    {"maxSubgroupSize", "1"},
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "128"},
    {"maxGeometryInputComponents", "128"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "128"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative"},
    {"subgroupSupportedStages", "vertex,fragment,compute"},
    {"features",
     "shaderInt64,shaderInt16,shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,shaderClipDistance,"
     "shaderCullDistance,imageCubeArray,sampleRateShading,"
     "shaderStorageImageReadWithoutFormat,fragmentStoresAndAtomics,"
     "vertexPipelineStoresAndAtomics,storageBuffer16BitAccess,"
     "uniformAndStorageBuffer16BitAccess,storagePushConstant16,"
     "storageInputOutput16,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,"
     "storageBuffer8BitAccess,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,bufferDeviceAddress,shaderDenormPreserveFloat16,"
     "shaderDenormPreserveFloat64,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTZFloat16,"
     "shaderRoundingModeRTZFloat32,shaderRoundingModeRTZFloat64,"
     "scalarBlockLayout,shaderFloat16,shaderInt8,vulkanMemoryModel,"
     "vulkanMemoryModelDeviceScope,"
     "vulkanMemoryModelAvailabilityVisibilityChains,VK_KHR_8bit_storage,"
     "VK_KHR_shader_float_controls,VK_KHR_vulkan_memory_model,"
     "VK_EXT_buffer_device_address"},
    {"unknownFeatures", ""},
    {"VK_KHR_buffer_device_address", "false"},
};

constexpr Setting raspberrypi[] = {
    {"apiVersion", "1.3"},
    {"portable", "false"},
    {"maxComputeWorkGroupSize", "256,256,256"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "16"},
    {"maxPerStageDescriptorStorageBuffers", "8"},
    {"maxPerStageDescriptorUniformBuffers", "16"},
    {"maxPerStageDescriptorStorageImages", "4"},
    {"maxPerStageDescriptorSampledImages", "16"},
    {"maxPerStageResources", "128"},
    {"maxStorageBufferRange", "1073741824"},
    {"maxUniformBufferRange", "1073741824"},
    {"maxComputeWorkgroupSubgroups", "16"},
    {"subgroupSize", "16"},
    {"minSubgroupSize", "16"},
    {"maxSubgroupSize", "16"},
    {"maxPerStageDescriptorInputAttachments", "4"},
    {"maxVertexInputAttributes", "16"},
    {"maxVertexOutputComponents", "64"},
    {"maxGeometryInputComponents", "64"},
    {"maxGeometryOutputComponents", "64"},
    {"maxFragmentInputComponents", "64"},
    {"maxFragmentOutputAttachments", "4"},
    {"maxColorAttachments", "4"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-8"},
    {"maxTexelGatherOffset", "7"},
    {"subgroupSupportedOperations", "basic"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"requiredSubgroupSizeStages", "compute"},
    {"features",
     "geometryShader,shaderTessellationAndGeometryPointSize,"
     "shaderImageGatherExtended,shaderClipDistance,imageCubeArray,"
     "sampleRateShading,shaderStorageImageReadWithoutFormat,"
     "fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics,"
     "storageBuffer16BitAccess,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,variablePointersStorageBuffer,"
     "storageBuffer8BitAccess,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,shaderDenormPreserveFloat16,"
     "shaderDenormPreserveFloat32,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,"
     "vulkanMemoryModelAvailabilityVisibilityChains,shaderExpectAssume,"
     "shaderMaximalReconvergence,workgroupMemoryExplicitLayout,"
     "workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,VK_KHR_shader_expect_assume,"
     "VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_relaxed_extended_instruction,"
     "VK_KHR_workgroup_memory_explicit_layout"},
    {"unknownFeatures", ""},
};

constexpr Profile mobileDevices[] = {
    {"adreno650", "Qualcomm Adreno 650, driver 512.502 on Android 14",
     "vulkan.gpuinfo.org (Sascha Willems), report 38859, CC BY 4.0", adreno650},
    {"adreno740", "Qualcomm Adreno 740, Turnip 23.99",
     "vulkaninfo, in Khronos's Vulkan-Profiles", adreno740},
    {"mali-g57", "Arm Mali-G57 MC2, driver r32 on Android 14",
     "vulkan.gpuinfo.org (Sascha Willems), report 38077, CC BY 4.0", maliG57},
    {"powervr-ge8320", "PowerVR Rogue GE8320, driver 1.386 on Android 13",
     "vulkan.gpuinfo.org (Sascha Willems), report 38086, CC BY 4.0",
     powerVRGE8320},
    {"raspberrypi", "Raspberry Pi 4 (V3D 4.2), Mesa v3dv",
     "Mesa's source code, and for graphics limits report 30941 on "
     "vulkan.gpuinfo.org (Sascha Willems), CC BY 4.0",
     raspberrypi},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getMobileDevices() {
  return mobileDevices;
}

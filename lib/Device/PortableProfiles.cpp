//===- PortableProfiles.cpp - Profiles that stand for many devices --------===//
//
// Each profile holds the best of its own figures, those of the profiles that
// it requires, and the core minimums. Its subgroup size is a lower bound.
//
//===----------------------------------------------------------------------===//

#include "Profiles.h"

using namespace mlir::gpu_validation;

namespace {
constexpr Setting vulkan10[] = {{"apiVersion", "1.0"}};
constexpr Setting vulkan11[] = {{"apiVersion", "1.1"}};
constexpr Setting vulkan12[] = {{"apiVersion", "1.2"}};
constexpr Setting vulkan13[] = {{"apiVersion", "1.3"}};
constexpr Setting vulkan14[] = {{"apiVersion", "1.4"}};

constexpr Setting roadmap2022[] = {
    {"apiVersion", "1.3"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxPerStageDescriptorStorageBuffers", "30"},
    {"maxPerStageDescriptorUniformBuffers", "15"},
    {"maxPerStageDescriptorStorageImages", "16"},
    {"maxPerStageDescriptorSampledImages", "200"},
    {"maxPerStageDescriptorSamplers", "64"},
    {"maxPerStageResources", "200"},
    {"maxUniformBufferRange", "65536"},
    {"minSubgroupSize", "4"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"features",
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,fragmentStoresAndAtomics,runtimeDescriptorArray,"
     "shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,scalarBlockLayout"},
};

constexpr Setting roadmap2024[] = {
    {"apiVersion", "1.3"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxBoundDescriptorSets", "7"},
    {"maxPerStageDescriptorStorageBuffers", "30"},
    {"maxPerStageDescriptorUniformBuffers", "15"},
    {"maxPerStageDescriptorStorageImages", "16"},
    {"maxPerStageDescriptorSampledImages", "200"},
    {"maxPerStageDescriptorSamplers", "64"},
    {"maxPerStageResources", "200"},
    {"maxUniformBufferRange", "65536"},
    {"minSubgroupSize", "4"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad,rotate"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"features",
     "shaderInt16,shaderImageGatherExtended,"
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageBufferArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,fragmentStoresAndAtomics,storageBuffer16BitAccess,"
     "shaderDrawParameters,storageBuffer8BitAccess,runtimeDescriptorArray,"
     "shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,scalarBlockLayout,shaderFloat16,"
     "shaderInt8,shaderExpectAssume,shaderFloatControls2,"
     "shaderSubgroupRotate,shaderMaximalReconvergence,shaderQuadControl,"
     "shaderSubgroupUniformControlFlow,VK_KHR_shader_expect_assume,"
     "VK_KHR_shader_float_controls2,VK_KHR_shader_subgroup_rotate,"
     "VK_KHR_shader_maximal_reconvergence,VK_KHR_shader_quad_control,"
     "VK_KHR_shader_subgroup_uniform_control_flow"},
};

constexpr Setting roadmap2026[] = {
    {"apiVersion", "1.4"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxBoundDescriptorSets", "7"},
    {"maxPerStageDescriptorStorageBuffers", "200"},
    {"maxPerStageDescriptorUniformBuffers", "200"},
    {"maxPerStageDescriptorStorageImages", "16"},
    {"maxPerStageDescriptorSampledImages", "200"},
    {"maxPerStageDescriptorSamplers", "64"},
    {"maxPerStageResources", "200"},
    {"maxUniformBufferRange", "65536"},
    {"minSubgroupSize", "4"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,"
     "quad,rotate,rotate_clustered"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"features",
     "shaderDrawParameters,runtimeDescriptorArray,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderFloat16,"
     "computeDerivativeGroupLinear,cooperativeMatrix,"
     "pipelineFragmentShadingRate,maintenance9,shaderSubgroupClock,"
     "shaderMaximalReconvergence,shaderQuadControl,"
     "shaderSubgroupUniformControlFlow,shaderUntypedPointers,"
     "workgroupMemoryExplicitLayout,VK_KHR_compute_shader_derivatives,"
     "VK_KHR_cooperative_matrix,VK_KHR_fragment_shading_rate,"
     "VK_KHR_shader_clock,VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_quad_control,VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_shader_untyped_pointers,VK_KHR_workgroup_memory_explicit_layout"},
};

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
    {"features",
     "shaderUniformBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayDynamicIndexing,"
     "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
     "sampleRateShading,fragmentStoresAndAtomics,"
     "VK_KHR_storage_buffer_storage_class,VK_KHR_variable_pointers"},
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
    {"features", "shaderInt16,shaderUniformBufferArrayDynamicIndexing,"
                 "shaderSampledImageArrayDynamicIndexing,"
                 "shaderStorageBufferArrayDynamicIndexing,"
                 "shaderStorageImageArrayDynamicIndexing,imageCubeArray,"
                 "sampleRateShading,shaderStorageImageReadWithoutFormat,"
                 "fragmentStoresAndAtomics,shaderDrawParameters,"
                 "variablePointersStorageBuffer,variablePointers,"
                 "VK_KHR_shader_float_controls,VK_KHR_vulkan_memory_model"},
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
    {"maxPerStageResources", "44"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "16384"},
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
     "variablePointersStorageBuffer,variablePointers,storageBuffer8BitAccess,"
     "shaderFloat16,shaderInt8"},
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
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative"},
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
     "variablePointersStorageBuffer,variablePointers,storageBuffer8BitAccess,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,scalarBlockLayout,shaderFloat16,"
     "shaderInt8,shaderSubgroupUniformControlFlow,transformFeedback,"
     "VK_KHR_shader_expect_assume,VK_KHR_shader_float_controls2,"
     "VK_KHR_shader_subgroup_rotate,VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_subgroup_uniform_control_flow"},
};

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
    {"minSubgroupSize", "32"},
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
     "storageBuffer16BitAccess,uniformAndStorageBuffer16BitAccess,"
     "shaderDrawParameters,subgroupQuadOperationsInAllStages,"
     "variablePointersStorageBuffer,variablePointers,storageBuffer8BitAccess,"
     "uniformAndStorageBuffer8BitAccess,bufferDeviceAddress,"
     "runtimeDescriptorArray,shaderUniformTexelBufferArrayDynamicIndexing,"
     "shaderStorageTexelBufferArrayDynamicIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat32,scalarBlockLayout,shaderInt8,"
     "shaderOutputViewportIndex,shaderOutputLayer,shaderBufferFloat32Atomics,"
     "shaderSharedFloat32Atomics,VK_KHR_format_feature_flags2,"
     "VK_KHR_shader_non_semantic_info,"
     "VK_EXT_shader_demote_to_helper_invocation,VK_EXT_shader_atomic_float,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer"},
};

constexpr Setting webgpuCompat[] = {
    {"maxComputeWorkGroupSize", "128,128,64"},
    {"maxComputeWorkGroupInvocations", "128"},
    {"maxUniformBufferRange", "16384"},
    {"imageCubeArray", "false"},
    {"sampleRateShading", "false"},
};

// The default limits, with no optional feature. What WebGPU does not limit is
// open here: the SPIR-V version, the sum of resources, and the Vulkan features
// that stand for things which all WGSL may do.
constexpr Setting webgpu[] = {
    {"apiVersion", "1.1"},
    {"spirvVersion", "1.6"},
    {"maxComputeWorkGroupSize", "256,256,64"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"},
    {"maxComputeWorkGroupInvocations", "256"},
    {"maxComputeSharedMemorySize", "16384"},
    {"maxPushConstantsSize", "64"},
    {"maxBoundDescriptorSets", "4"},
    {"maxPerStageDescriptorStorageBuffers", "8"},
    {"maxPerStageDescriptorUniformBuffers", "12"},
    {"maxPerStageDescriptorStorageImages", "4"},
    {"maxPerStageDescriptorSampledImages", "16"},
    {"maxPerStageDescriptorSamplers", "16"},
    {"maxPerStageResources", "4294967295"},
    {"maxStorageBufferRange", "134217728"},
    {"maxUniformBufferRange", "65536"},
    {"maxBindingsPerBindGroup", "1000"},
    {"maxComputeWorkgroupSubgroups", "4294967295"},
    {"minSubgroupSize", "4"},
    {"maxSubgroupSize", "128"},
    {"subgroupSupportedOperations", "none"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"requiredSubgroupSizeStages", "compute"},
    {"shaderFloat16", "false"},
    {"features",
     "imageCubeArray,sampleRateShading,fragmentStoresAndAtomics,"
     "shaderSubgroupExtendedTypes,maintenance4,shaderIntegerDotProduct,"
     "shaderZeroInitializeWorkgroupMemory,shaderDemoteToHelperInvocation,"
     "shaderTerminateInvocation,VK_KHR_shader_integer_dot_product,"
     "VK_EXT_shader_demote_to_helper_invocation,"
     "VK_KHR_shader_terminate_invocation,VK_KHR_shader_non_semantic_info"},
};

constexpr llvm::StringRef core = "Vulkan specification, \"Required Limits\"";
constexpr llvm::StringRef webgpuSource = "WebGPU specification, \"Limits\"";

constexpr Profile profiles[] = {
    {"vulkan1.0", "every Vulkan 1.0 device", core, vulkan10},
    {"vulkan1.1", "every Vulkan 1.1 device (the default)", core, vulkan11},
    {"vulkan1.2", "every Vulkan 1.2 device", core, vulkan12},
    {"vulkan1.3", "every Vulkan 1.3 device", core, vulkan13},
    {"vulkan1.4", "every Vulkan 1.4 device", core, vulkan14},
    {"roadmap2022", "Vulkan Roadmap 2022", "Khronos, VP_KHR_roadmap_2022",
     roadmap2022},
    {"roadmap2024", "Vulkan Roadmap 2024", "Khronos, VP_KHR_roadmap_2024",
     roadmap2024},
    {"roadmap2026", "Vulkan Roadmap 2026", "Khronos, VP_KHR_roadmap_2026",
     roadmap2026},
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
    {"desktop", "LunarG desktop baseline 2024",
     "LunarG, VP_LUNARG_desktop_baseline_2024", desktop},
    {"webgpu", "WebGPU's default limits", webgpuSource, webgpu},
    {"webgpu-compat", "WebGPU's compatibility mode", webgpuSource, webgpuCompat,
     webgpu},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getPortableProfiles() {
  return profiles;
}

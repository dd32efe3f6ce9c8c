//===- KhronosProfiles.cpp - Core Vulkan and the roadmaps -----------------===//
//
// Each holds the best of its own figures, those of the profiles that it
// requires, and the core minimums.
//
//===----------------------------------------------------------------------===//

#include "Device/Profiles.h"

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
    {"maxColorAttachments", "7"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "12"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "7"},
    {"maxPerStageUpdateAfterBindResources", "500000"},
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
     "shaderSignedZeroInfNanPreserveFloat32,scalarBlockLayout,"
     "descriptorIndexing"},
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
    {"maxColorAttachments", "8"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "12"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "7"},
    {"maxPerStageUpdateAfterBindResources", "500000"},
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
     "shaderInt8,descriptorIndexing,shaderExpectAssume,shaderFloatControls2,"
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
    {"maxPerStageDescriptorInputAttachments", "8"},
    {"maxVertexOutputComponents", "124"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "112"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "12"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "500000"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "7"},
    {"maxPerStageUpdateAfterBindResources", "500000"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad,"
     "rotate,rotate_clustered"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"features",
     "shaderDrawParameters,runtimeDescriptorArray,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderRoundingModeRTEFloat16,shaderRoundingModeRTEFloat32,"
     "shaderFloat16,descriptorIndexing,computeDerivativeGroupLinear,"
     "cooperativeMatrix,pipelineFragmentShadingRate,maintenance8,"
     "maintenance9,shaderSubgroupClock,shaderMaximalReconvergence,"
     "shaderQuadControl,shaderSubgroupUniformControlFlow,"
     "shaderUntypedPointers,workgroupMemoryExplicitLayout,"
     "VK_KHR_compute_shader_derivatives,VK_KHR_cooperative_matrix,"
     "VK_KHR_fragment_shading_rate,VK_KHR_shader_clock,"
     "VK_KHR_shader_maximal_reconvergence,VK_KHR_shader_quad_control,"
     "VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_shader_untyped_pointers,VK_KHR_workgroup_memory_explicit_layout"},
};

constexpr llvm::StringRef core = "Vulkan specification, \"Required Limits\"";

constexpr Profile khronosProfiles[] = {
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
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getKhronosProfiles() {
  return khronosProfiles;
}

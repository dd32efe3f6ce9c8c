//===- WebGPUProfiles.cpp - WebGPU's defaults -----------------------------===//

#include "Device/Profiles.h"

using namespace mlir::gpu_validation;

namespace {
constexpr Setting webgpuCompat[] = {
    {"maxComputeWorkGroupSize", "128,128,64"},
    {"maxComputeWorkGroupInvocations", "128"},
    {"maxUniformBufferRange", "16384"},
    {"maxStorageBuffersInVertexStage", "0"},
    {"maxStorageBuffersInFragmentStage", "4"},
    {"maxStorageTexturesInVertexStage", "0"},
    {"maxStorageTexturesInFragmentStage", "4"},
    {"maxInterStageShaderVariables", "15"},
    {"maxColorAttachments", "4"},
    {"core-features-and-limits", "false"},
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
    {"maxVertexInputAttributes", "16"},
    {"maxInterStageShaderVariables", "16"},
    {"maxColorAttachments", "8"},
    {"maxComputeWorkgroupSubgroups", "4294967295"},
    {"minSubgroupSize", "4"},
    {"maxSubgroupSize", "128"},
    {"subgroupSupportedOperations", "none"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"requiredSubgroupSizeStages", "compute"},
    {"shaderFloat16", "false"},
    {"features",
     "core-features-and-limits,fragmentStoresAndAtomics,"
     "shaderSubgroupExtendedTypes,maintenance4,shaderIntegerDotProduct,"
     "shaderZeroInitializeWorkgroupMemory,shaderDemoteToHelperInvocation,"
     "shaderTerminateInvocation,VK_KHR_shader_integer_dot_product,"
     "VK_EXT_shader_demote_to_helper_invocation,"
     "VK_KHR_shader_terminate_invocation,VK_KHR_shader_non_semantic_info"},
};

constexpr llvm::StringRef webgpuSource = "WebGPU specification, \"Limits\"";

constexpr Profile webgpuProfiles[] = {
    {"webgpu", "WebGPU's default limits", webgpuSource, webgpu},
    {"webgpu-compat", "WebGPU's compatibility mode", webgpuSource, webgpuCompat,
     webgpu},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getWebGPUProfiles() {
  return webgpuProfiles;
}

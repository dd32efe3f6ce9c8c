//===- RealProfiles.cpp - Profiles of real devices ------------------------===//
//
// Figures belong to a driver version, not to a chip. Those from
// vulkan.gpuinfo.org (Sascha Willems) are used under CC BY 4.0. An empty
// `unknownFeatures` says that the list of features is complete.
//
//===----------------------------------------------------------------------===//

#include "Profiles.h"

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
     "fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics,"
     "storageBuffer16BitAccess,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,shaderDrawParameters,"
     "variablePointersStorageBuffer,variablePointers,storageBuffer8BitAccess,"
     "uniformAndStorageBuffer8BitAccess,storagePushConstant8,"
     "shaderSignedZeroInfNanPreserveFloat16,"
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

constexpr Setting nvidiaRTX5090[] = {
    {"apiVersion", "1.4"},
    {"portable", "false"},
    {"vendorID", "0x10de"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupCount", "2147483647,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "49152"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "32"},
    {"maxPerStageDescriptorStorageBuffers", "1048576"},
    {"maxPerStageDescriptorUniformBuffers", "1048576"},
    {"maxPerStageDescriptorStorageImages", "1048576"},
    {"maxPerStageDescriptorSampledImages", "1048576"},
    {"maxPerStageDescriptorSamplers", "1048576"},
    {"maxPerStageResources", "4294967295"},
    {"maxStorageBufferRange", "4294967295"},
    {"maxUniformBufferRange", "65536"},
    {"maxComputeWorkgroupSubgroups", "32"},
    {"subgroupSize", "32"},
    {"minSubgroupSize", "32"},
    {"maxSubgroupSize", "32"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,"
     "quad,partitioned,rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,"
     "fragment,compute,task,mesh"},
    {"requiredSubgroupSizeStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,"
     "fragment,compute,task,mesh"},
    {"features",
     "geometryShader,tessellationShader,shaderFloat64,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderStorageImageMultisample,"
     "shaderClipDistance,shaderCullDistance,shaderResourceResidency,"
     "shaderResourceMinLod,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,runtimeDescriptorArray,"
     "shaderInputAttachmentArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderInputAttachmentArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormPreserveFloat16,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderRoundingModeRTZFloat32,shaderRoundingModeRTZFloat64,"
     "shaderBufferInt64Atomics,shaderSharedInt64Atomics,shaderFloat16,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,"
     "computeDerivativeGroupQuads,computeDerivativeGroupLinear,"
     "cooperativeMatrix,fragmentShaderBarycentric,"
     "fragmentShaderSampleInterlock,fragmentShaderPixelInterlock,"
     "fragmentShaderShadingRateInterlock,pipelineFragmentShadingRate,"
     "primitiveFragmentShadingRate,attachmentFragmentShadingRate,"
     "rayTracingPositionFetch,shaderBufferFloat32AtomicAdd,"
     "shaderSharedFloat32AtomicAdd,shaderImageFloat32AtomicAdd,"
     "shaderBufferFloat64AtomicAdd,shaderSharedFloat64AtomicAdd,"
     "shaderImageFloat32Atomics,shaderBufferFloat32Atomics,"
     "shaderBufferFloat64Atomics,shaderSharedFloat32Atomics,"
     "shaderSharedFloat64Atomics,shaderSubgroupClock,shaderDeviceClock,"
     "shaderImageInt64Atomics,shaderSubgroupPartitioned,"
     "shaderSubgroupUniformControlFlow,transformFeedback,geometryStreams,"
     "workgroupMemoryExplicitLayout,workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,"
     "workgroupMemoryExplicitLayoutScalarBlockLayout,cooperativeMatrixNV,"
     "imageFootprint,shaderSMBuiltins,shadingRateImage,"
     "VK_KHR_cooperative_matrix,VK_KHR_fragment_shader_barycentric,"
     "VK_KHR_fragment_shading_rate,VK_KHR_ray_tracing_position_fetch,"
     "VK_KHR_shader_clock,VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_workgroup_memory_explicit_layout,VK_EXT_buffer_device_address,"
     "VK_EXT_conservative_rasterization,VK_EXT_fragment_shader_interlock,"
     "VK_EXT_mesh_shader,VK_EXT_post_depth_coverage,"
     "VK_EXT_shader_atomic_float,VK_EXT_shader_image_atomic_int64,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer,VK_GOOGLE_hlsl_functionality1,"
     "VK_GOOGLE_user_type,VK_NVX_multiview_per_view_attributes,"
     "VK_NV_compute_shader_derivatives,VK_NV_cooperative_matrix,"
     "VK_NV_fragment_shader_barycentric,VK_NV_geometry_shader_passthrough,"
     "VK_NV_mesh_shader,VK_NV_sample_mask_override_coverage,"
     "VK_NV_shader_image_footprint,VK_NV_shader_sm_builtins,"
     "VK_NV_shader_subgroup_partitioned,VK_NV_shading_rate_image,"
     "VK_NV_viewport_array2"},
    {"VK_KHR_compute_shader_derivatives", "false"},
    {"VK_EXT_shader_subgroup_partitioned", "false"},
    {"unknownFeatures", ""},
};

constexpr Setting amdRX9070XT[] = {
    {"apiVersion", "1.4"},
    {"portable", "false"},
    {"vendorID", "0x1002"},
    {"maxComputeWorkGroupSize", "1024,1024,1024"},
    {"maxComputeWorkGroupCount", "4294967295,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "65536"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "32"},
    {"maxPerStageDescriptorStorageBuffers", "8388606"},
    {"maxPerStageDescriptorUniformBuffers", "8388606"},
    {"maxPerStageDescriptorStorageImages", "8388606"},
    {"maxPerStageDescriptorSampledImages", "8388606"},
    {"maxPerStageDescriptorSamplers", "8388606"},
    {"maxPerStageResources", "8388606"},
    {"maxStorageBufferRange", "4294967295"},
    {"maxUniformBufferRange", "4294967295"},
    {"maxComputeWorkgroupSubgroups", "4294967295"},
    {"subgroupSize", "64"},
    {"minSubgroupSize", "32"},
    {"maxSubgroupSize", "64"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,"
     "quad,rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,"
     "fragment,compute,task,mesh,ray_generation,any_hit,closest_hit,"
     "miss,intersection,callable"},
    {"requiredSubgroupSizeStages", "fragment,compute,task,mesh"},
    {"features",
     "geometryShader,tessellationShader,shaderFloat64,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderStorageImageMultisample,"
     "shaderClipDistance,shaderCullDistance,shaderResourceResidency,"
     "shaderResourceMinLod,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,storageInputOutput16,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,runtimeDescriptorArray,"
     "shaderInputAttachmentArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderInputAttachmentArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormPreserveFloat16,shaderDenormPreserveFloat32,"
     "shaderDenormPreserveFloat64,shaderDenormFlushToZeroFloat16,"
     "shaderDenormFlushToZeroFloat32,shaderDenormFlushToZeroFloat64,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderRoundingModeRTZFloat16,shaderRoundingModeRTZFloat32,"
     "shaderRoundingModeRTZFloat64,shaderBufferInt64Atomics,"
     "shaderSharedInt64Atomics,shaderFloat16,shaderOutputViewportIndex,"
     "shaderOutputLayer,computeDerivativeGroupQuads,"
     "computeDerivativeGroupLinear,cooperativeMatrix,"
     "fragmentShaderBarycentric,fragmentShaderSampleInterlock,"
     "fragmentShaderPixelInterlock,pipelineFragmentShadingRate,"
     "primitiveFragmentShadingRate,attachmentFragmentShadingRate,rayQuery,"
     "rayTracingMaintenance1,rayTracingPipeline,rayTraversalPrimitiveCulling,"
     "rayTracingPositionFetch,shaderBufferFloat32AtomicMinMax,"
     "shaderSharedFloat32AtomicMinMax,shaderImageFloat32AtomicMinMax,"
     "shaderSharedFloat64AtomicMinMax,shaderBufferFloat32AtomicAdd,"
     "shaderSharedFloat32AtomicAdd,shaderImageFloat32AtomicAdd,"
     "shaderImageFloat32Atomics,shaderBufferFloat32Atomics,"
     "shaderBufferFloat64Atomics,shaderSharedFloat32Atomics,"
     "shaderSharedFloat64Atomics,shaderSubgroupClock,shaderDeviceClock,"
     "shaderImageInt64Atomics,shaderSubgroupUniformControlFlow,"
     "transformFeedback,geometryStreams,workgroupMemoryExplicitLayout,"
     "workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,"
     "workgroupMemoryExplicitLayoutScalarBlockLayout,shaderIntegerFunctions2,"
     "VK_KHR_cooperative_matrix,VK_KHR_fragment_shader_barycentric,"
     "VK_KHR_fragment_shading_rate,VK_KHR_ray_query,"
     "VK_KHR_ray_tracing_maintenance1,VK_KHR_ray_tracing_pipeline,"
     "VK_KHR_ray_tracing_position_fetch,VK_KHR_shader_clock,"
     "VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_workgroup_memory_explicit_layout,VK_EXT_buffer_device_address,"
     "VK_EXT_conservative_rasterization,VK_EXT_fragment_shader_interlock,"
     "VK_EXT_mesh_shader,VK_EXT_post_depth_coverage,"
     "VK_EXT_shader_atomic_float,VK_EXT_shader_atomic_float2,"
     "VK_EXT_shader_image_atomic_int64,VK_EXT_shader_stencil_export,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer,VK_AMD_gcn_shader,"
     "VK_AMD_gpu_shader_half_float,VK_AMD_gpu_shader_int16,"
     "VK_AMD_shader_ballot,VK_AMD_shader_early_and_late_fragment_tests,"
     "VK_AMD_shader_explicit_vertex_parameter,"
     "VK_AMD_shader_image_load_store_lod,VK_AMD_shader_trinary_minmax,"
     "VK_GOOGLE_decorate_string,VK_GOOGLE_hlsl_functionality1,"
     "VK_GOOGLE_user_type,VK_INTEL_shader_integer_functions2,"
     "VK_NV_compute_shader_derivatives"},
    {"VK_KHR_compute_shader_derivatives", "false"},
    {"unknownFeatures", ""},
};

constexpr Setting intelA770[] = {
    {"apiVersion", "1.4"},
    {"portable", "false"},
    {"vendorID", "0x8086"},
    {"maxComputeWorkGroupSize", "1024,1024,1024"},
    {"maxComputeWorkGroupCount", "2147483647,65535,65535"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "49152"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "32"},
    {"maxPerStageDescriptorStorageBuffers", "33554432"},
    {"maxPerStageDescriptorUniformBuffers", "33554432"},
    {"maxPerStageDescriptorStorageImages", "33554432"},
    {"maxPerStageDescriptorSampledImages", "33554432"},
    {"maxPerStageDescriptorSamplers", "67108864"},
    {"maxPerStageResources", "33554432"},
    {"maxStorageBufferRange", "4294967295"},
    {"maxUniformBufferRange", "1073741824"},
    {"maxComputeWorkgroupSubgroups", "128"},
    {"subgroupSize", "32"},
    {"minSubgroupSize", "8"},
    {"maxSubgroupSize", "32"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,"
     "quad,rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,"
     "fragment,compute,task,mesh,ray_generation,any_hit,closest_hit,"
     "miss,intersection,callable"},
    {"requiredSubgroupSizeStages", "compute,task,mesh"},
    {"features",
     "geometryShader,tessellationShader,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderClipDistance,"
     "shaderCullDistance,shaderResourceResidency,shaderResourceMinLod,"
     "shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,storageInputOutput16,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,runtimeDescriptorArray,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormPreserveFloat16,shaderDenormPreserveFloat32,"
     "shaderDenormPreserveFloat64,shaderDenormFlushToZeroFloat32,"
     "shaderDenormFlushToZeroFloat64,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderRoundingModeRTZFloat16,shaderRoundingModeRTZFloat32,"
     "shaderRoundingModeRTZFloat64,shaderBufferInt64Atomics,shaderFloat16,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,"
     "computeDerivativeGroupQuads,computeDerivativeGroupLinear,"
     "cooperativeMatrix,fragmentShaderSampleInterlock,"
     "fragmentShaderPixelInterlock,pipelineFragmentShadingRate,"
     "primitiveFragmentShadingRate,attachmentFragmentShadingRate,rayQuery,"
     "rayTracingMaintenance1,rayTracingPipeline,rayTraversalPrimitiveCulling,"
     "rayTracingPositionFetch,shaderBufferFloat16AtomicMinMax,"
     "shaderSharedFloat16AtomicMinMax,shaderBufferFloat32AtomicMinMax,"
     "shaderSharedFloat32AtomicMinMax,shaderBufferFloat16Atomics,"
     "shaderSharedFloat16Atomics,shaderBufferFloat32AtomicAdd,"
     "shaderImageFloat32Atomics,shaderBufferFloat32Atomics,"
     "shaderSharedFloat32Atomics,shaderSubgroupClock,shaderImageInt64Atomics,"
     "shaderSubgroupUniformControlFlow,transformFeedback,geometryStreams,"
     "workgroupMemoryExplicitLayout,workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,"
     "workgroupMemoryExplicitLayoutScalarBlockLayout,shaderIntegerFunctions2,"
     "VK_KHR_cooperative_matrix,VK_KHR_fragment_shading_rate,"
     "VK_KHR_ray_query,VK_KHR_ray_tracing_maintenance1,"
     "VK_KHR_ray_tracing_pipeline,VK_KHR_ray_tracing_position_fetch,"
     "VK_KHR_shader_clock,VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_workgroup_memory_explicit_layout,VK_EXT_buffer_device_address,"
     "VK_EXT_conservative_rasterization,VK_EXT_fragment_shader_interlock,"
     "VK_EXT_mesh_shader,VK_EXT_post_depth_coverage,"
     "VK_EXT_shader_atomic_float,VK_EXT_shader_atomic_float2,"
     "VK_EXT_shader_image_atomic_int64,VK_EXT_shader_stencil_export,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer,VK_GOOGLE_decorate_string,"
     "VK_GOOGLE_hlsl_functionality1,VK_GOOGLE_user_type,"
     "VK_INTEL_shader_integer_functions2,VK_NV_compute_shader_derivatives"},
    {"VK_KHR_compute_shader_derivatives", "false"},
    {"unknownFeatures", ""},
};

constexpr Setting appleM1[] = {
    {"apiVersion", "1.4"},
    {"portable", "false"},
    {"vendorID", "0x106b"},
    {"maxComputeWorkGroupSize", "1024,1024,1024"},
    {"maxComputeWorkGroupCount", "1073741824,1073741824,1073741824"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "4096"},
    {"maxBoundDescriptorSets", "8"},
    {"maxPerStageDescriptorStorageBuffers", "31"},
    {"maxPerStageDescriptorUniformBuffers", "31"},
    {"maxPerStageDescriptorStorageImages", "256"},
    {"maxPerStageDescriptorSampledImages", "256"},
    {"maxPerStageDescriptorSamplers", "16"},
    {"maxPerStageResources", "287"},
    {"maxStorageBufferRange", "4294967295"},
    {"maxUniformBufferRange", "4294967295"},
    {"maxComputeWorkgroupSubgroups", "256"},
    {"subgroupSize", "32"},
    {"minSubgroupSize", "4"},
    {"maxSubgroupSize", "32"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,"
     "quad,rotate,rotate_clustered"},
    {"subgroupSupportedStages", "tessellation_control,fragment,compute"},
    {"requiredSubgroupSizeStages", ""},
    {"features",
     "tessellationShader,shaderInt64,shaderTessellationAndGeometryPointSize,"
     "shaderClipDistance,shaderResourceMinLod,"
     "shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,storageInputOutput16,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,runtimeDescriptorArray,"
     "shaderInputAttachmentArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderInputAttachmentArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderFloat16,shaderOutputViewportIndex,shaderOutputLayer,"
     "fragmentShaderBarycentric,fragmentShaderSampleInterlock,"
     "fragmentShaderPixelInterlock,shaderBufferFloat32AtomicAdd,"
     "shaderSharedFloat32AtomicAdd,shaderBufferFloat32Atomics,"
     "shaderSharedFloat32Atomics,shaderSubgroupUniformControlFlow,"
     "shaderIntegerFunctions2,VK_KHR_fragment_shader_barycentric,"
     "VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_EXT_buffer_device_address,VK_EXT_fragment_shader_interlock,"
     "VK_EXT_post_depth_coverage,VK_EXT_shader_atomic_float,"
     "VK_EXT_shader_stencil_export,VK_EXT_shader_subgroup_ballot,"
     "VK_EXT_shader_subgroup_vote,VK_EXT_shader_viewport_index_layer,"
     "VK_AMD_gpu_shader_half_float,VK_AMD_shader_image_load_store_lod,"
     "VK_AMD_shader_trinary_minmax,VK_INTEL_shader_integer_functions2,"
     "VK_NV_fragment_shader_barycentric"},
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
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,quad"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,"
     "fragment,compute"},
    {"requiredSubgroupSizeStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,"
     "fragment,compute,task,mesh,ray_generation,any_hit,closest_hit,"
     "miss,intersection,callable"},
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
     "fragmentStoresAndAtomics,vertexPipelineStoresAndAtomics,"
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
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,fragmentDensityMap,"
     "transformFeedback,geometryStreams,VK_EXT_fragment_density_map,"
     "VK_EXT_post_depth_coverage,VK_EXT_shader_stencil_export,"
     "VK_EXT_shader_viewport_index_layer"},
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
     "shaderStorageImageWriteWithoutFormat,runtimeDescriptorArray,"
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
     "vulkanMemoryModelAvailabilityVisibilityChains,fragmentStoresAndAtomics,"
     "vertexPipelineStoresAndAtomics,VK_EXT_shader_stencil_export,"
     "VK_GOOGLE_user_type,VK_GOOGLE_decorate_string,VK_GOOGLE_hlsl_"
     "functionality1"},
    {"unknownFeatures", ""},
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
    {"subgroupSupportedOperations", "basic"},
    {"subgroupSupportedStages", "fragment,compute"},
    {"requiredSubgroupSizeStages", "compute"},
    {"features",
     "imageCubeArray,geometryShader,sampleRateShading,"
     "vertexPipelineStoresAndAtomics,fragmentStoresAndAtomics,"
     "shaderTessellationAndGeometryPointSize,shaderImageGatherExtended,"
     "shaderStorageImageReadWithoutFormat,shaderClipDistance,"
     "storageBuffer16BitAccess,uniformAndStorageBuffer16BitAccess,"
     "storagePushConstant16,variablePointersStorageBuffer,"
     "uniformAndStorageBuffer8BitAccess,storageBuffer8BitAccess,"
     "storagePushConstant8,vulkanMemoryModelAvailabilityVisibilityChains,"
     "workgroupMemoryExplicitLayout,workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,shaderExpectAssume,"
     "shaderMaximalReconvergence,shaderSignedZeroInfNanPreserveFloat16,"
     "shaderSignedZeroInfNanPreserveFloat32,shaderDenormPreserveFloat16,"
     "shaderDenormPreserveFloat32,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,VK_KHR_shader_expect_assume,"
     "VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_relaxed_extended_instruction,"
     "VK_KHR_workgroup_memory_explicit_layout"},
    {"unknownFeatures", ""},
};

constexpr llvm::StringRef gpuinfo =
    "vulkan.gpuinfo.org (Sascha Willems), CC BY 4.0";

constexpr Profile profiles[] = {
    {"lavapipe", "lavapipe, Mesa 22.3.6, 256-bit vectors", "vulkaninfo",
     lavapipe},
    {"swiftshader", "SwiftShader, June 2026", "SwiftShader's source code",
     swiftshader},
    {"nvidia-rtx5090", "NVIDIA GeForce RTX 5090, driver 610.43 on FreeBSD",
     gpuinfo, nvidiaRTX5090},
    {"amd-rx9070xt", "AMD Radeon RX 9070 XT, RADV 26.1", gpuinfo, amdRX9070XT},
    {"intel-a770", "Intel Arc A770, Mesa 26.1", gpuinfo, intelA770},
    {"apple-m1", "Apple M1, MoltenVK 0.2.2209", gpuinfo, appleM1},
    {"adreno740", "Qualcomm Adreno 740, Turnip 23.99",
     "vulkaninfo, in Khronos's Vulkan-Profiles", adreno740},
    {"raspberrypi", "Raspberry Pi 4 (V3D 4.2), Mesa v3dv", "Mesa's source code",
     raspberrypi},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getRealProfiles() {
  return profiles;
}

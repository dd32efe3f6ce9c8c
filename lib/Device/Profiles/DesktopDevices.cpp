//===- DesktopDevices.cpp - GPUs of desktops and laptops ------------------===//
//
// Figures belong to a driver version, not to a chip. Those from
// vulkan.gpuinfo.org (Sascha Willems) are used under CC BY 4.0. An empty
// `unknownFeatures` says that the list of features is complete.
//
//===----------------------------------------------------------------------===//

#include "Device/Profiles.h"

using namespace mlir::gpu_validation;

namespace {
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
    {"maxPerStageDescriptorInputAttachments", "1048576"},
    {"maxVertexInputAttributes", "32"},
    {"maxVertexOutputComponents", "128"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryInputComponents", "128"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "128"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-32"},
    {"maxTexelGatherOffset", "31"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "1048576"},
    {"maxPerStageUpdateAfterBindResources", "4294967295"},
    {"maxTaskWorkGroupSize", "128,128,128"},
    {"maxTaskWorkGroupInvocations", "128"},
    {"maxTaskSharedMemorySize", "32768"},
    {"maxTaskPayloadSize", "16384"},
    {"maxTaskPayloadAndSharedMemorySize", "32768"},
    {"maxMeshWorkGroupSize", "128,128,128"},
    {"maxMeshWorkGroupInvocations", "128"},
    {"maxMeshSharedMemorySize", "28672"},
    {"maxMeshPayloadAndSharedMemorySize", "28672"},
    {"maxMeshOutputComponents", "128"},
    {"maxMeshOutputVertices", "256"},
    {"maxMeshOutputPrimitives", "256"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad,"
     "partitioned,rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute,task,mesh,ray_generation,any_hit,closest_hit,miss,"
     "intersection,callable"},
    {"requiredSubgroupSizeStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute,task,mesh,ray_generation,any_hit,closest_hit,miss,"
     "intersection,callable"},
    {"features",
     "geometryShader,tessellationShader,shaderFloat64,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderStorageImageMultisample,"
     "shaderClipDistance,shaderCullDistance,shaderResourceResidency,"
     "shaderResourceMinLod,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,storagePushConstant16,"
     "shaderDrawParameters,subgroupQuadOperationsInAllStages,"
     "uniformAndStorageBuffer8BitAccess,storagePushConstant8,"
     "runtimeDescriptorArray,shaderInputAttachmentArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderInputAttachmentArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormPreserveFloat16,shaderSignedZeroInfNanPreserveFloat64,"
     "shaderRoundingModeRTEFloat16,shaderRoundingModeRTEFloat32,"
     "shaderRoundingModeRTEFloat64,shaderRoundingModeRTZFloat32,"
     "shaderRoundingModeRTZFloat64,shaderBufferInt64Atomics,"
     "shaderSharedInt64Atomics,shaderFloat16,descriptorIndexing,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,"
     "computeDerivativeGroupQuads,computeDerivativeGroupLinear,"
     "cooperativeMatrix,fragmentShaderBarycentric,"
     "fragmentShaderSampleInterlock,fragmentShaderPixelInterlock,"
     "fragmentShaderShadingRateInterlock,pipelineFragmentShadingRate,"
     "primitiveFragmentShadingRate,attachmentFragmentShadingRate,rayQuery,"
     "rayTracingMaintenance1,rayTracingPipeline,"
     "rayTraversalPrimitiveCulling,rayTracingPositionFetch,"
     "shaderBufferFloat32AtomicAdd,shaderSharedFloat32AtomicAdd,"
     "shaderImageFloat32AtomicAdd,shaderBufferFloat64AtomicAdd,"
     "shaderSharedFloat64AtomicAdd,shaderImageFloat32Atomics,"
     "shaderBufferFloat32Atomics,shaderBufferFloat64Atomics,"
     "shaderSharedFloat32Atomics,shaderSharedFloat64Atomics,"
     "shaderSubgroupClock,shaderDeviceClock,shaderImageInt64Atomics,"
     "shaderMaximalReconvergence,shaderQuadControl,"
     "shaderReplicatedComposites,shaderSubgroupPartitioned,"
     "shaderSubgroupUniformControlFlow,transformFeedback,geometryStreams,"
     "workgroupMemoryExplicitLayout,workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,"
     "workgroupMemoryExplicitLayoutScalarBlockLayout,"
     "clusterAccelerationStructure,cooperativeMatrixTensorAddressing,"
     "cooperativeMatrixReductionsNV,cooperativeMatrixConversionsNV,"
     "cooperativeMatrixPerElementOperationsNV,cooperativeMatrixBlockLoads,"
     "cooperativeMatrixWorkgroupScope,cooperativeMatrixFlexibleDimensions,"
     "cooperativeMatrixNV,cooperativeVector,cooperativeVectorTraining,"
     "shaderRawAccessChains,spheres,linearSweptSpheres,rayTracingMotionBlur,"
     "shaderFloat16VectorAtomics,imageFootprint,shaderSMBuiltins,"
     "shadingRateImage,VK_KHR_compute_shader_derivatives,"
     "VK_KHR_cooperative_matrix,VK_KHR_fragment_shader_barycentric,"
     "VK_KHR_fragment_shading_rate,VK_KHR_ray_query,"
     "VK_KHR_ray_tracing_maintenance1,VK_KHR_ray_tracing_pipeline,"
     "VK_KHR_ray_tracing_position_fetch,VK_KHR_shader_clock,"
     "VK_KHR_shader_maximal_reconvergence,VK_KHR_shader_quad_control,"
     "VK_KHR_shader_relaxed_extended_instruction,"
     "VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_workgroup_memory_explicit_layout,VK_EXT_buffer_device_address,"
     "VK_EXT_conservative_rasterization,VK_EXT_fragment_shader_interlock,"
     "VK_EXT_mesh_shader,VK_EXT_opacity_micromap,VK_EXT_post_depth_coverage,"
     "VK_EXT_shader_atomic_float,VK_EXT_shader_image_atomic_int64,"
     "VK_EXT_shader_replicated_composites,VK_EXT_shader_subgroup_ballot,"
     "VK_EXT_shader_subgroup_vote,VK_EXT_shader_viewport_index_layer,"
     "VK_GOOGLE_hlsl_functionality1,VK_GOOGLE_user_type,"
     "VK_NVX_multiview_per_view_attributes,"
     "VK_NV_cluster_acceleration_structure,VK_NV_compute_shader_derivatives,"
     "VK_NV_cooperative_matrix,VK_NV_cooperative_matrix2,"
     "VK_NV_cooperative_vector,VK_NV_fragment_shader_barycentric,"
     "VK_NV_geometry_shader_passthrough,VK_NV_mesh_shader,"
     "VK_NV_raw_access_chains,VK_NV_ray_tracing,"
     "VK_NV_ray_tracing_invocation_reorder,"
     "VK_NV_ray_tracing_linear_swept_spheres,VK_NV_ray_tracing_motion_blur,"
     "VK_NV_sample_mask_override_coverage,"
     "VK_NV_shader_atomic_float16_vector,VK_NV_shader_image_footprint,"
     "VK_NV_shader_sm_builtins,VK_NV_shader_subgroup_partitioned,"
     "VK_NV_shading_rate_image,VK_NV_viewport_array2"},
    {"unknownFeatures", ""},
    {"VK_EXT_shader_subgroup_partitioned", "false"},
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
    {"maxPerStageDescriptorInputAttachments", "8388606"},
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
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "8388606"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "8388606"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "8388606"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "8388606"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "8388606"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "8388606"},
    {"maxPerStageUpdateAfterBindResources", "8388606"},
    {"maxTaskWorkGroupSize", "1024,1024,1024"},
    {"maxTaskWorkGroupInvocations", "1024"},
    {"maxTaskSharedMemorySize", "65536"},
    {"maxTaskPayloadSize", "16384"},
    {"maxTaskPayloadAndSharedMemorySize", "65536"},
    {"maxMeshWorkGroupSize", "256,256,256"},
    {"maxMeshWorkGroupInvocations", "256"},
    {"maxMeshSharedMemorySize", "28672"},
    {"maxMeshPayloadAndSharedMemorySize", "45056"},
    {"maxMeshOutputComponents", "128"},
    {"maxMeshOutputVertices", "256"},
    {"maxMeshOutputPrimitives", "256"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad,"
     "rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute,task,mesh,ray_generation,any_hit,closest_hit,miss,"
     "intersection,callable"},
    {"requiredSubgroupSizeStages", "fragment,compute,task,mesh"},
    {"features",
     "geometryShader,tessellationShader,shaderFloat64,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderStorageImageMultisample,"
     "shaderClipDistance,shaderCullDistance,shaderResourceResidency,"
     "shaderResourceMinLod,shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,storagePushConstant16,"
     "storageInputOutput16,shaderDrawParameters,"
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
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderRoundingModeRTZFloat16,shaderRoundingModeRTZFloat32,"
     "shaderRoundingModeRTZFloat64,shaderBufferInt64Atomics,"
     "shaderSharedInt64Atomics,shaderFloat16,descriptorIndexing,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "computeDerivativeGroupQuads,computeDerivativeGroupLinear,"
     "cooperativeMatrix,fragmentShaderBarycentric,"
     "fragmentShaderSampleInterlock,fragmentShaderPixelInterlock,"
     "pipelineFragmentShadingRate,primitiveFragmentShadingRate,"
     "attachmentFragmentShadingRate,rayQuery,rayTracingMaintenance1,"
     "rayTracingPipeline,rayTraversalPrimitiveCulling,"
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
     "workgroupMemoryExplicitLayoutScalarBlockLayout,"
     "shaderIntegerFunctions2,VK_KHR_cooperative_matrix,"
     "VK_KHR_fragment_shader_barycentric,VK_KHR_fragment_shading_rate,"
     "VK_KHR_ray_query,VK_KHR_ray_tracing_maintenance1,"
     "VK_KHR_ray_tracing_pipeline,VK_KHR_ray_tracing_position_fetch,"
     "VK_KHR_shader_clock,VK_KHR_shader_subgroup_uniform_control_flow,"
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
    {"unknownFeatures", ""},
    {"VK_KHR_compute_shader_derivatives", "false"},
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
    {"maxPerStageDescriptorInputAttachments", "64"},
    {"maxVertexInputAttributes", "29"},
    {"maxVertexOutputComponents", "128"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryInputComponents", "128"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "116"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-32"},
    {"maxTexelGatherOffset", "31"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "33554432"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "33554432"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "33554432"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "33554432"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "67108864"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "64"},
    {"maxPerStageUpdateAfterBindResources", "33554432"},
    {"maxTaskWorkGroupSize", "1024,1024,1024"},
    {"maxTaskWorkGroupInvocations", "1024"},
    {"maxTaskSharedMemorySize", "65536"},
    {"maxTaskPayloadSize", "65504"},
    {"maxTaskPayloadAndSharedMemorySize", "131040"},
    {"maxMeshWorkGroupSize", "1024,1024,1024"},
    {"maxMeshWorkGroupInvocations", "1024"},
    {"maxMeshSharedMemorySize", "65536"},
    {"maxMeshPayloadAndSharedMemorySize", "131040"},
    {"maxMeshOutputComponents", "128"},
    {"maxMeshOutputVertices", "256"},
    {"maxMeshOutputPrimitives", "256"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad,"
     "rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute,task,mesh,ray_generation,any_hit,closest_hit,miss,"
     "intersection,callable"},
    {"requiredSubgroupSizeStages", "compute,task,mesh"},
    {"features",
     "geometryShader,tessellationShader,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderClipDistance,"
     "shaderCullDistance,shaderResourceResidency,shaderResourceMinLod,"
     "shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,storagePushConstant16,"
     "storageInputOutput16,shaderDrawParameters,"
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
     "shaderDenormFlushToZeroFloat64,shaderSignedZeroInfNanPreserveFloat64,"
     "shaderRoundingModeRTEFloat16,shaderRoundingModeRTEFloat32,"
     "shaderRoundingModeRTEFloat64,shaderRoundingModeRTZFloat16,"
     "shaderRoundingModeRTZFloat32,shaderRoundingModeRTZFloat64,"
     "shaderBufferInt64Atomics,shaderFloat16,descriptorIndexing,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,"
     "computeDerivativeGroupQuads,computeDerivativeGroupLinear,"
     "cooperativeMatrix,fragmentShaderSampleInterlock,"
     "fragmentShaderPixelInterlock,pipelineFragmentShadingRate,"
     "primitiveFragmentShadingRate,attachmentFragmentShadingRate,rayQuery,"
     "rayTracingMaintenance1,rayTracingPipeline,"
     "rayTraversalPrimitiveCulling,rayTracingPositionFetch,"
     "shaderBufferFloat16AtomicMinMax,shaderSharedFloat16AtomicMinMax,"
     "shaderBufferFloat32AtomicMinMax,shaderSharedFloat32AtomicMinMax,"
     "shaderBufferFloat16Atomics,shaderSharedFloat16Atomics,"
     "shaderBufferFloat32AtomicAdd,shaderImageFloat32Atomics,"
     "shaderBufferFloat32Atomics,shaderSharedFloat32Atomics,"
     "shaderSubgroupClock,shaderImageInt64Atomics,"
     "shaderSubgroupUniformControlFlow,transformFeedback,geometryStreams,"
     "workgroupMemoryExplicitLayout,workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,"
     "workgroupMemoryExplicitLayoutScalarBlockLayout,"
     "shaderIntegerFunctions2,VK_KHR_cooperative_matrix,"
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
     "VK_EXT_shader_viewport_index_layer,VK_GOOGLE_decorate_string,"
     "VK_GOOGLE_hlsl_functionality1,VK_GOOGLE_user_type,"
     "VK_INTEL_shader_integer_functions2,VK_NV_compute_shader_derivatives"},
    {"unknownFeatures", ""},
    {"VK_KHR_compute_shader_derivatives", "false"},
};

constexpr Setting intelIrisXe[] = {
    {"apiVersion", "1.4"},
    {"portable", "false"},
    {"vendorID", "0x8086"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupCount", "65536,65536,65536"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeSharedMemorySize", "32768"},
    {"maxPushConstantsSize", "256"},
    {"maxBoundDescriptorSets", "32"},
    {"maxPerStageDescriptorStorageBuffers", "200"},
    {"maxPerStageDescriptorUniformBuffers", "200"},
    {"maxPerStageDescriptorStorageImages", "16"},
    {"maxPerStageDescriptorSampledImages", "200"},
    {"maxPerStageDescriptorSamplers", "64"},
    {"maxPerStageResources", "200"},
    {"maxStorageBufferRange", "1073741820"},
    {"maxUniformBufferRange", "134217724"},
    {"maxComputeWorkgroupSubgroups", "56"},
    {"subgroupSize", "32"},
    {"minSubgroupSize", "8"},
    {"maxSubgroupSize", "32"},
    {"maxPerStageDescriptorInputAttachments", "7"},
    {"maxVertexInputAttributes", "32"},
    {"maxVertexOutputComponents", "128"},
    {"maxTessellationControlPerVertexInputComponents", "128"},
    {"maxTessellationControlPerVertexOutputComponents", "128"},
    {"maxTessellationEvaluationInputComponents", "128"},
    {"maxTessellationEvaluationOutputComponents", "128"},
    {"maxGeometryInputComponents", "128"},
    {"maxGeometryOutputComponents", "128"},
    {"maxFragmentInputComponents", "128"},
    {"maxFragmentOutputAttachments", "8"},
    {"maxColorAttachments", "8"},
    {"minTexelOffset", "-8"},
    {"maxTexelOffset", "7"},
    {"minTexelGatherOffset", "-32"},
    {"maxTexelGatherOffset", "31"},
    {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindStorageImages", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindSampledImages", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "1048576"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "1048576"},
    {"maxPerStageUpdateAfterBindResources", "1048576"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad,"
     "rotate,rotate_clustered"},
    {"subgroupSupportedStages",
     "vertex,tessellation_control,tessellation_evaluation,geometry,fragment,"
     "compute"},
    {"requiredSubgroupSizeStages", "compute"},
    {"features",
     "geometryShader,tessellationShader,shaderInt64,"
     "shaderTessellationAndGeometryPointSize,shaderStorageImageMultisample,"
     "shaderClipDistance,shaderCullDistance,shaderResourceResidency,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,storagePushConstant16,"
     "storageInputOutput16,shaderDrawParameters,"
     "subgroupQuadOperationsInAllStages,uniformAndStorageBuffer8BitAccess,"
     "storagePushConstant8,runtimeDescriptorArray,"
     "shaderInputAttachmentArrayDynamicIndexing,"
     "shaderUniformBufferArrayNonUniformIndexing,"
     "shaderSampledImageArrayNonUniformIndexing,"
     "shaderStorageBufferArrayNonUniformIndexing,"
     "shaderStorageImageArrayNonUniformIndexing,"
     "shaderUniformTexelBufferArrayNonUniformIndexing,"
     "shaderStorageTexelBufferArrayNonUniformIndexing,"
     "shaderDenormPreserveFloat16,shaderDenormPreserveFloat32,"
     "shaderDenormPreserveFloat64,shaderDenormFlushToZeroFloat16,"
     "shaderDenormFlushToZeroFloat32,shaderDenormFlushToZeroFloat64,"
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderRoundingModeRTZFloat16,shaderRoundingModeRTZFloat32,"
     "shaderRoundingModeRTZFloat64,shaderFloat16,descriptorIndexing,"
     "shaderOutputViewportIndex,shaderOutputLayer,"
     "vulkanMemoryModelAvailabilityVisibilityChains,"
     "computeDerivativeGroupQuads,computeDerivativeGroupLinear,"
     "fragmentShaderSampleInterlock,fragmentShaderPixelInterlock,"
     "pipelineFragmentShadingRate,shaderBufferFloat16AtomicMinMax,"
     "shaderSharedFloat16AtomicMinMax,shaderBufferFloat32AtomicMinMax,"
     "shaderSharedFloat32AtomicMinMax,shaderBufferFloat16Atomics,"
     "shaderSharedFloat16Atomics,shaderImageFloat32Atomics,"
     "shaderBufferFloat32Atomics,shaderSharedFloat32Atomics,"
     "shaderSubgroupClock,shaderMaximalReconvergence,shaderQuadControl,"
     "shaderSubgroupUniformControlFlow,transformFeedback,geometryStreams,"
     "workgroupMemoryExplicitLayout,workgroupMemoryExplicitLayout8BitAccess,"
     "workgroupMemoryExplicitLayout16BitAccess,"
     "workgroupMemoryExplicitLayoutScalarBlockLayout,"
     "VK_KHR_compute_shader_derivatives,VK_KHR_fragment_shading_rate,"
     "VK_KHR_shader_clock,VK_KHR_shader_maximal_reconvergence,"
     "VK_KHR_shader_quad_control,"
     "VK_KHR_shader_subgroup_uniform_control_flow,"
     "VK_KHR_workgroup_memory_explicit_layout,VK_EXT_buffer_device_address,"
     "VK_EXT_conservative_rasterization,VK_EXT_fragment_shader_interlock,"
     "VK_EXT_post_depth_coverage,VK_EXT_shader_atomic_float,"
     "VK_EXT_shader_atomic_float2,VK_EXT_shader_stencil_export,"
     "VK_EXT_shader_subgroup_ballot,VK_EXT_shader_subgroup_vote,"
     "VK_EXT_shader_viewport_index_layer,VK_NV_compute_shader_derivatives"},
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
    {"maxPerStageDescriptorInputAttachments", "256"},
    {"maxVertexInputAttributes", "31"},
    {"maxVertexOutputComponents", "124"},
    {"maxTessellationControlPerVertexInputComponents", "124"},
    {"maxTessellationControlPerVertexOutputComponents", "124"},
    {"maxTessellationEvaluationInputComponents", "124"},
    {"maxTessellationEvaluationOutputComponents", "124"},
    {"maxFragmentInputComponents", "124"},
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
    {"maxPerStageDescriptorUpdateAfterBindSamplers", "1024"},
    {"maxPerStageDescriptorUpdateAfterBindInputAttachments", "256"},
    {"maxPerStageUpdateAfterBindResources", "1000000"},
    {"subgroupSupportedOperations",
     "basic,vote,arithmetic,ballot,shuffle,shuffle_relative,clustered,quad,"
     "rotate,rotate_clustered"},
    {"subgroupSupportedStages", "tessellation_control,fragment,compute"},
    {"requiredSubgroupSizeStages", "none"},
    {"features",
     "tessellationShader,shaderInt64,shaderTessellationAndGeometryPointSize,"
     "shaderClipDistance,shaderResourceMinLod,"
     "shaderStorageImageReadWithoutFormat,"
     "shaderStorageImageWriteWithoutFormat,multiViewport,"
     "vertexPipelineStoresAndAtomics,dualSrcBlend,"
     "uniformAndStorageBuffer16BitAccess,storagePushConstant16,"
     "storageInputOutput16,shaderDrawParameters,"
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
     "shaderSignedZeroInfNanPreserveFloat64,shaderRoundingModeRTEFloat16,"
     "shaderRoundingModeRTEFloat32,shaderRoundingModeRTEFloat64,"
     "shaderFloat16,descriptorIndexing,shaderOutputViewportIndex,"
     "shaderOutputLayer,fragmentShaderBarycentric,"
     "fragmentShaderSampleInterlock,fragmentShaderPixelInterlock,"
     "shaderBufferFloat32AtomicAdd,shaderSharedFloat32AtomicAdd,"
     "shaderBufferFloat32Atomics,shaderSharedFloat32Atomics,"
     "shaderSubgroupUniformControlFlow,shaderIntegerFunctions2,"
     "VK_KHR_fragment_shader_barycentric,"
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

constexpr llvm::StringRef gpuinfo =
    "vulkan.gpuinfo.org (Sascha Willems), CC BY 4.0";

constexpr Profile desktopDevices[] = {
    {"nvidia-rtx5090", "NVIDIA GeForce RTX 5090, driver 576.28 on Windows",
     "vulkan.gpuinfo.org (Sascha Willems), report 38847, CC BY 4.0",
     nvidiaRTX5090},
    {"amd-rx9070xt", "AMD Radeon RX 9070 XT, RADV 26.1", gpuinfo, amdRX9070XT},
    {"intel-a770", "Intel Arc A770, Mesa 26.1", gpuinfo, intelA770},
    {"intel-iris-xe", "Intel Iris Xe, driver 0.405.2694 on Windows",
     "vulkan.gpuinfo.org (Sascha Willems), report 38689, CC BY 4.0",
     intelIrisXe},
    {"apple-m1", "Apple M1, MoltenVK 0.2.2209", gpuinfo, appleM1},
};
} // namespace

llvm::ArrayRef<Profile> mlir::gpu_validation::getDesktopDevices() {
  return desktopDevices;
}

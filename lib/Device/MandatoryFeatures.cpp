//===- MandatoryFeatures.cpp - Features that others bring -----------------===//
//
// From the `<require><feature>` elements of Vulkan's registry, vk.xml. Those
// that leave a device a choice among several features guarantee none of them.
//
//===----------------------------------------------------------------------===//

#include "Fields.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// A device that has `cause`, and `also` if that is given, must have `feature`.
/// Each of the two is an extension, a feature or `vulkan12`.
struct Implication {
  StringRef cause;
  Slot feature;
  StringRef also = {};
};
} // namespace

static constexpr StringRef vulkan12 = "VK_VERSION_1_2";

/// A feature that is implied comes before those that it implies.
static constexpr Implication implications[] = {
    {"VK_KHR_16bit_storage", slot::storageBuffer16BitAccess},
    {"VK_KHR_8bit_storage", slot::storageBuffer8BitAccess},
    {"VK_KHR_acceleration_structure", slot::bufferDeviceAddress},
    {"VK_KHR_buffer_device_address", slot::bufferDeviceAddress},
    {"VK_KHR_compute_shader_derivatives", slot::computeDerivativeGroupLinear},
    {"VK_KHR_cooperative_matrix", slot::cooperativeMatrix},
    {"VK_KHR_fragment_shader_barycentric", slot::fragmentShaderBarycentric},
    {"VK_KHR_fragment_shading_rate", slot::pipelineFragmentShadingRate},
    {"VK_KHR_maintenance4", slot::maintenance4},
    {"VK_KHR_maintenance8", slot::maintenance8},
    {"VK_KHR_maintenance9", slot::maintenance9},
    {"VK_KHR_multiview", slot::multiview},
    {"VK_KHR_ray_query", slot::rayQuery},
    {"VK_KHR_ray_tracing_maintenance1", slot::rayTracingMaintenance1},
    {"VK_KHR_ray_tracing_pipeline", slot::rayTracingPipeline},
    {"VK_KHR_ray_tracing_position_fetch", slot::rayTracingPositionFetch},
    {"VK_KHR_shader_abort", slot::shaderAbort},
    {"VK_KHR_shader_atomic_int64", slot::shaderBufferInt64Atomics},
    {"VK_KHR_shader_bfloat16", slot::shaderBFloat16Type},
    {"VK_KHR_shader_clock", slot::shaderSubgroupClock},
    {"VK_KHR_shader_constant_data", slot::shaderConstantData},
    {"VK_KHR_shader_expect_assume", slot::shaderExpectAssume},
    {"VK_KHR_shader_float_controls2", slot::shaderFloatControls2},
    {"VK_KHR_shader_fma", slot::shaderFmaFloat32},
    {"VK_KHR_shader_integer_dot_product", slot::shaderIntegerDotProduct},
    {"VK_KHR_shader_maximal_reconvergence", slot::shaderMaximalReconvergence},
    {"VK_KHR_shader_quad_control", slot::shaderQuadControl},
    {"VK_KHR_shader_subgroup_extended_types",
     slot::shaderSubgroupExtendedTypes},
    {"VK_KHR_shader_subgroup_rotate", slot::shaderSubgroupRotate},
    {"VK_KHR_shader_subgroup_uniform_control_flow",
     slot::shaderSubgroupUniformControlFlow},
    {"VK_KHR_shader_terminate_invocation", slot::shaderTerminateInvocation},
    {"VK_KHR_shader_untyped_pointers", slot::shaderUntypedPointers},
    {"VK_KHR_uniform_buffer_standard_layout",
     slot::uniformBufferStandardLayout},
    {"VK_KHR_variable_pointers", slot::variablePointersStorageBuffer},
    {"VK_KHR_vulkan_memory_model", slot::vulkanMemoryModel},
    {"VK_KHR_workgroup_memory_explicit_layout",
     slot::workgroupMemoryExplicitLayout},
    {"VK_KHR_zero_initialize_workgroup_memory",
     slot::shaderZeroInitializeWorkgroupMemory},
    {"VK_EXT_buffer_device_address", slot::bufferDeviceAddress},
    {"VK_EXT_descriptor_heap", slot::descriptorHeap},
    {"VK_EXT_fragment_density_map", slot::fragmentDensityMap},
    {"VK_EXT_scalar_block_layout", slot::scalarBlockLayout},
    {"VK_EXT_shader_64bit_indexing", slot::shader64BitIndexing},
    {"VK_EXT_shader_demote_to_helper_invocation",
     slot::shaderDemoteToHelperInvocation},
    {"VK_EXT_shader_float8", slot::shaderFloat8},
    {"VK_EXT_shader_image_atomic_int64", slot::shaderInt64},
    {"VK_EXT_shader_image_atomic_int64", slot::shaderImageInt64Atomics},
    {"VK_EXT_shader_long_vector", slot::longVector},
    {"VK_EXT_shader_long_vector", slot::scalarBlockLayout},
    {"VK_EXT_shader_replicated_composites", slot::shaderReplicatedComposites},
    {"VK_EXT_shader_split_barrier", slot::shaderSplitBarrier},
    {"VK_EXT_shader_subgroup_partitioned", slot::shaderSubgroupPartitioned},
    {"VK_EXT_shader_tile_image", slot::shaderTileImageColorReadAccess},
    {"VK_EXT_shader_uniform_buffer_unsized_array",
     slot::shaderUniformBufferUnsizedArray},
    {"VK_EXT_subgroup_size_control", slot::subgroupSizeControl},
    {"VK_EXT_subgroup_size_control", slot::computeFullSubgroups},
    {"VK_EXT_transform_feedback", slot::transformFeedback},
    {"VK_AMDX_shader_enqueue", slot::shaderEnqueue},
    {"VK_ARM_data_graph", slot::dataGraph},
    {"VK_ARM_shader_core_builtins", slot::shaderCoreBuiltins},
    {"VK_HUAWEI_cluster_culling_shader", slot::clustercullingShader},
    {"VK_INTEL_shader_integer_functions2", slot::shaderIntegerFunctions2},
    {"VK_NV_cluster_acceleration_structure",
     slot::clusterAccelerationStructure},
    {"VK_NV_cooperative_matrix", slot::cooperativeMatrixNV},
    {"VK_NV_cooperative_matrix_decode_vector",
     slot::cooperativeMatrixDecodeVector},
    {"VK_NV_cooperative_matrix_decode_vector",
     slot::cooperativeMatrixBlockLoads},
    {"VK_NV_cooperative_vector", slot::cooperativeVector},
    {"VK_NV_push_constant_bank", slot::pushConstantBank},
    {"VK_NV_raw_access_chains", slot::shaderRawAccessChains},
    {"VK_NV_ray_tracing_motion_blur", slot::rayTracingMotionBlur},
    {"VK_NV_shader_atomic_float16_vector", slot::shaderFloat16VectorAtomics},
    {"VK_NV_shader_image_footprint", slot::imageFootprint},
    {"VK_NV_shader_sm_builtins", slot::shaderSMBuiltins},
    {"VK_NV_shading_rate_image", slot::shadingRateImage},
    {"VK_QCOM_cooperative_matrix_conversion",
     slot::cooperativeMatrixConversion},
    {"VK_QCOM_image_processing", slot::textureSampleWeighted},
    {"VK_QCOM_image_processing", slot::textureBlockMatch},
    {"VK_QCOM_image_processing", slot::textureBoxFilter},
    {"VK_QCOM_image_processing2", slot::textureBlockMatch2},
    {"VK_QCOM_image_processing3", slot::imageGatherLinear},
    {"VK_QCOM_shader_multiple_wait_queues", slot::shaderMultipleWaitQueues},
    {"VK_QCOM_tile_shading", slot::tileShading},
    {"VK_VALVE_shader_mixed_float_dot_product",
     slot::shaderMixedFloatDotProductFloat16AccFloat32},

    {"VK_KHR_shader_draw_parameters", slot::shaderDrawParameters},
    {"VK_KHR_acceleration_structure", slot::descriptorIndexing, vulkan12},
    {"VK_KHR_ray_tracing_pipeline", slot::rayTraversalPrimitiveCulling,
     "VK_KHR_ray_query"},
    {"VK_EXT_descriptor_indexing", slot::descriptorIndexing, vulkan12},
    {"VK_EXT_shader_long_vector",
     slot::workgroupMemoryExplicitLayoutScalarBlockLayout,
     "VK_KHR_workgroup_memory_explicit_layout"},
    {"VK_EXT_shader_viewport_index_layer", slot::shaderOutputViewportIndex,
     vulkan12},
    {"VK_EXT_shader_viewport_index_layer", slot::shaderOutputLayer, vulkan12},

    {"uniformAndStorageBuffer16BitAccess", slot::storageBuffer16BitAccess},
    {"uniformAndStorageBuffer8BitAccess", slot::storageBuffer8BitAccess},
    {"shaderBufferInt64Atomics", slot::shaderInt64, vulkan12},
    {"shaderSharedInt64Atomics", slot::shaderInt64, vulkan12},
};

/// What the extension and the feature for descriptor indexing each bring.
static constexpr Slot descriptorIndexingFeatures[] = {
    slot::shaderSampledImageArrayDynamicIndexing,
    slot::shaderStorageBufferArrayDynamicIndexing,
    slot::shaderUniformTexelBufferArrayDynamicIndexing,
    slot::shaderStorageTexelBufferArrayDynamicIndexing,
    slot::shaderSampledImageArrayNonUniformIndexing,
    slot::shaderStorageBufferArrayNonUniformIndexing,
    slot::shaderUniformTexelBufferArrayNonUniformIndexing,
    slot::runtimeDescriptorArray};

SmallVector<Slot>
gpu_validation::getMandatoryFeatures(const Stated &stated,
                                     function_ref<bool(StringRef)> isListed) {
  SmallVector<Slot> mandatory;
  auto has = [&](StringRef name) {
    if (name == vulkan12)
      return stated[slot::apiVersion] >= Numbers{1, 2};
    if (std::optional<Slot> index = findField(name))
      return stated[*index] == Numbers{1} || is_contained(mandatory, *index);
    return isListed && isListed(name);
  };
  for (const auto &[cause, feature, also] : implications)
    if (has(cause) && (also.empty() || has(also)))
      mandatory.push_back(feature);
  if (has("VK_EXT_descriptor_indexing") || has("descriptorIndexing"))
    append_range(mandatory, descriptorIndexingFeatures);
  return mandatory;
}

// Capability 5432 has an EXT and an NV name, and either one's feature enables it.
// RUN: gpu-validate check %s --device=vulkan1.3 --set=cooperativeMatrixPerElementOperationsNV=true
// RUN: gpu-validate require %s 2>/dev/null | FileCheck %s --implicit-check-not=EXT
// CHECK: VkPhysicalDeviceCooperativeMatrix2FeaturesNV

gpu_validation.shader @main "compute" from "spirv" {
  gpu_validation.workgroup_size x 32 y 1 z 1 by "LocalSize"
  gpu_validation.capability 5432
  gpu_validation.extension "SPV_NV_cooperative_matrix2"
}

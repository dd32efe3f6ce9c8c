// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-subgroups -o /dev/null

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
func.func @product(%h: f16, %f: f32) {
  %a = gpu.subgroup_mma_constant_matrix %h : !a
  %b = gpu.subgroup_mma_constant_matrix %h : !b
  %c = gpu.subgroup_mma_constant_matrix %f : !c
  // expected-error @below {{kernel 'other' needs the cooperative matrix shape 16x16x16:f16:f16:f32:f32, but 'nvidia-rtx5090' has only 16x16x16:f16:f16:f16:f16}}
  // expected-warning @below {{kernel 'unlisted' needs the cooperative matrix shape}}
  %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
  return
}
func.func @listed(%h: f16, %f: f32) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>,
    gpu_validation.device = #gpu_validation.device<"nvidia-rtx5090", cooperativeMatrixShapes = ["16x16x16:f16:f16:f32:f32"]>} {
  call @product(%h, %f) : (f16, f32) -> ()
  return
}
func.func @other(%h: f16, %f: f32) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>,
    gpu_validation.device = #gpu_validation.device<"nvidia-rtx5090", cooperativeMatrixShapes = ["16x16x16:f16:f16:f16:f16"]>} {
  // expected-note @below {{called from here}}
  call @product(%h, %f) : (f16, f32) -> ()
  return
}
func.func @unlisted(%h: f16, %f: f32) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>,
    gpu_validation.device = #gpu_validation.device<"nvidia-rtx5090">} {
  // expected-note @below {{called from here}}
  call @product(%h, %f) : (f16, f32) -> ()
  return
}

// RUN: expect-exit 1 gpu-validate check %s 2>&1 | FileCheck %s --implicit-check-not="'quiet'"
// RUN: gpu-validate check %s --silence=workgroup-invocations@loud,workgroup-size-unknown
// RUN: expect-exit 1 gpu-validate check %s --silence=workgroup-invocations@other,workgroup-size-unknown
// RUN: expect-exit 2 gpu-validate check %s --silence=workgroup-invocation 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: did you mean 'workgroup-invocations'?

module attributes {gpu_validation.policy = #gpu_validation.policy<raise = ["workgroup-size-unknown"]>} {
  func.func @quiet() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 16]>, gpu_validation.policy = #gpu_validation.policy<silence = ["workgroup-invocations"]>} { return }
  // CHECK: error: kernel 'loud'
  func.func @loud() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 16]>} { return }
  // CHECK: error: the workgroup size of kernel 'unsized'
  func.func @unsized() attributes {gpu.kernel} { return }
}

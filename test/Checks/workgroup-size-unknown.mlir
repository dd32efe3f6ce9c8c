// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-workgroups -o /dev/null
// RUN: rm -rf %t && expect-exit 1 gpu-validate compile %s -o %t 2>&1 | FileCheck %s
// RUN: not ls %t
// CHECK: error: the workgroup size of kernel 'unsized'

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-warning @below {{the workgroup size of kernel 'unsized' (? x ? x ?) is not known}}
    gpu.func @unsized() kernel { gpu.return }
    gpu.func @folded() kernel { gpu.return }
    gpu.func @passed() kernel { gpu.return }
    gpu.func @open() kernel { gpu.return }
  }
  func.func private @inner(%n: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @m::@passed blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
    return
  }
  func.func @host(%n: index) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %size = arith.muli %c8, %c8 : index
    gpu.launch_func @m::@folded blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
    call @inner(%size) : (index) -> ()
    // expected-warning @below {{kernel 'open' (? x 1 x 1) is not known}}
    gpu.launch_func @m::@open blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
    return
  }
}

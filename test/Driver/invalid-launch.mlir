// The driver's shortcut past upstream's check of launches hides none of its errors.
// RUN: gpu-validate check %s --quiet
// DEFINE: %{refused} = expect-exit 2 gpu-validate check - 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/@m::@k /@m::@other /' %s | %{refused}=UNDEFINED
// RUN: sed 's/@m::@k/@host::@k/' %s | %{refused}=MODULE
// RUN: sed 's/) kernel/)/' %s | %{refused}=UNMARKED
// RUN: sed 's/%%y: f32/%%y: i32/' %s | %{refused}=TYPE
// RUN: sed 's/%%y: f32//' %s | %{refused}=COUNT
// RUN: sed 's/func @host/func @m/' %s | %{refused}=TWICE
// UNDEFINED: kernel function '@m::@other' is undefined
// MODULE: kernel module 'host' is undefined
// UNMARKED: missing the 'gpu.kernel' attribute
// TYPE: type of function argument 0 does not match
// COUNT: got 1 kernel operands but expected 0
// TWICE: redefinition of symbol named 'm'

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%y: f32) kernel { gpu.return }
  }
  func.func @host(%x: f32) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%x : f32)
    return
  }
}

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

!b = memref<4xf32>
gpu.module @m {
  gpu.func @four(%a: !b, %b: !b, %c: !b, %d: !b) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs 5 storage buffers, but 'vulkan1.1' allows 4}}
  gpu.func @five(%a: !b, %b: !b, %c: !b, %d: !b, %e: !b) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs 5 storage buffers}}
  // expected-note @below {{scalars and extents take 2 of them; pass those with --scalar-arguments=push-constants}}
  gpu.func @scalars(%a: !b, %b: !b, %c: !b, %x: f32, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}

// -----

!block = !spirv.struct<(f32 [0]), Block>
!twelve = !spirv.ptr<!spirv.array<12 x !block>, Uniform>
!one = !spirv.ptr<!block, Uniform>
!open = !spirv.ptr<!spirv.rtarray<!block>, Uniform>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @twelve bind(0, 0) : !twelve
  spirv.GlobalVariable @alias bind(0, 0) : !twelve
  spirv.GlobalVariable @one bind(0, 1) : !one
  spirv.GlobalVariable @open bind(0, 2) : !open
  spirv.func @fits() "None" {
    %0 = spirv.mlir.addressof @twelve : !twelve
    %1 = spirv.mlir.addressof @alias : !twelve
    spirv.Return
  }
  // expected-error @below {{needs 13 uniform buffers, but 'vulkan1.1' allows 12}}
  spirv.func @past() "None" {
    %0 = spirv.mlir.addressof @twelve : !twelve
    %1 = spirv.mlir.addressof @one : !one
    spirv.Return
  }
  // expected-warning @below {{needs an unknown number of uniform buffers}}
  spirv.func @unknown() "None" {
    %0 = spirv.mlir.addressof @open : !open
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @fits
  spirv.EntryPoint "GLCompute" @past
  spirv.EntryPoint "GLCompute" @unknown
}

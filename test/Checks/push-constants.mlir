// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources=push-constants -o /dev/null

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.1", maxPushConstantsSize = 8>} {
  gpu.func @fits(%a: f32, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs 12 bytes of push constants, but 'vulkan1.1' allows 8}}
  gpu.func @past(%a: f32, %n: index, %b: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}

// -----

// The last offset plus the last size, not the sum of the sizes.
!far = !spirv.ptr<!spirv.struct<(f32 [0], f32 [128]), Block>, PushConstant>
spirv.module Logical GLSL450 {
  // expected-error @below {{needs 132 bytes of push constants, but 'vulkan1.1' allows 128}}
  spirv.GlobalVariable @far : !far
  spirv.func @k() "None" {
    %0 = spirv.mlir.addressof @far : !far
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
}

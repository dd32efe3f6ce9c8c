// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-workgroups=device=desktop -o /dev/null

gpu.module @m {
  gpu.func @x() kernel attributes {known_block_size = array<i32: 1024, 1, 1>} { gpu.return }
  gpu.func @z() kernel attributes {known_block_size = array<i32: 1, 1, 64>} { gpu.return }
  // expected-error @below {{kernel 'past' needs 65 invocations along z, but 'desktop' allows 64 [workgroup-dimension]}}
  // expected-note @below {{would fit}}
  gpu.func @past() kernel attributes {known_block_size = array<i32: 1, 1, 65>} { gpu.return }
}

// -----

// An axis is judged even if another is unknown.
func.func @f(%n: index) {
  %c1 = arith.constant 1 : index
  %c65 = arith.constant 65 : index
  // expected-error @below {{kernel 'f_kernel' needs 65 invocations along z}}
  // expected-note @below {{would fit}}
  // expected-warning @below {{(? x 1 x 65) is not known}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c65) {
    gpu.terminator
  }
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
  // expected-error @below {{needs 65 invocations along z}}
  // expected-note @below {{would fit}}
  spirv.ExecutionMode @k "LocalSize", 1, 1, 65
}

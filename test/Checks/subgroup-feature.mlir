// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-subgroups -o /dev/null

// Through a loop, an else branch and two calls; a second use adds nothing.
gpu.module @m {
  func.func @inner(%x: f32) {
    // expected-error @below {{kernel 'k' needs subgroup feature 'arithmetic' for 'gpu.subgroup_reduce', but 'vulkan1.1' does not guarantee it}}
    %a = gpu.subgroup_reduce add %x : (f32) -> f32
    %b = gpu.subgroup_reduce mul %x : (f32) -> f32
    return
  }
  func.func @outer(%x: f32) {
    // expected-note @below {{called from here}}
    func.call @inner(%x) : (f32) -> ()
    return
  }
  gpu.func @k(%x: f32, %p: i1) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    scf.while : () -> () {
      scf.condition(%p)
    } do {
      scf.if %p {
      } else {
        // expected-note @below {{called from here}}
        func.call @outer(%x) : (f32) -> ()
      }
      scf.yield
    }
    gpu.return
  }
  gpu.func @basic() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %lane = gpu.lane_id
    gpu.return
  }
}

// -----

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.0">} {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // expected-error @below {{needs subgroup feature 'basic'}}
    %lane = gpu.lane_id
    gpu.return
  }
}

// -----

// A binary needs what it declares, used or not.
// expected-error @below {{needs subgroup feature 'vote' for capability GroupNonUniformVote}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformVote], []> {
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
}

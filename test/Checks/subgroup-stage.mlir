// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-subgroups=device=roadmap2022 -o /dev/null

func.func @sum(%x: f32) {
  // expected-error @below {{vertex shader 'vertex' needs subgroup support in the vertex stage}}
  %sum = gpu.subgroup_reduce add %x : (f32) -> f32
  return
}
func.func @fragment(%x: f32) attributes {gpu_validation.stage = "fragment"} {
  call @sum(%x) : (f32) -> ()
  return
}
func.func @vertex(%x: f32) attributes {gpu_validation.stage = "vertex"} {
  // expected-note @below {{called from here}}
  call @sum(%x) : (f32) -> ()
  return
}

// -----

// Sharing a binary with a kernel that uses subgroups is no use of them.
spirv.module Logical GLSL450 {
  spirv.func @k() "None" {
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
  spirv.func @vertex() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
  spirv.EntryPoint "Vertex" @vertex
}

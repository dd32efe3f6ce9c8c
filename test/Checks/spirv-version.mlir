// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
}

// expected-error @below {{needs SPIR-V 1.4 for the module's declared version, but 'vulkan1.1' loads at most 1.3}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
}

// expected-error @below {{Vulkan never allows capability Groups}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Groups], []> {
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
}

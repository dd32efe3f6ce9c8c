// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-verify-resources -o /dev/null

// Vulkan guarantees 64 components, which are 16 locations.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @last {location = 12 : i32} : !spirv.ptr<!spirv.matrix<4 x vector<4xf32>>, Output>
  // expected-error @below {{vertex shader 'past' needs 17 locations x 4 = 68 output components, but 'vulkan1.1' allows 64 [stage-limit]}}
  spirv.GlobalVariable @over {location = 11 : i32} : !spirv.ptr<!spirv.array<3 x !spirv.struct<(f32, f32)>>, Output>
  // expected-error @below {{vertex shader 'inputs' needs 17 input locations, but 'vulkan1.1' allows 16}}
  spirv.GlobalVariable @input {location = 16 : i32} : !spirv.ptr<f32, Input>
  // expected-error @below {{fragment shader 'colours' needs 5 output locations, but 'vulkan1.1' allows 4}}
  spirv.GlobalVariable @colour {location = 4 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @fits() "None" { spirv.Return }
  spirv.func @past() "None" { spirv.Return }
  spirv.func @inputs() "None" { spirv.Return }
  spirv.func @colours() "None" {
    %colour = spirv.mlir.addressof @colour : !spirv.ptr<vector<4xf32>, Output>
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @fits, @last
  spirv.EntryPoint "Vertex" @past, @over
  spirv.EntryPoint "Vertex" @inputs, @input
  spirv.EntryPoint "Fragment" @colours
}

// -----

gpu_validation.shader @fits "fragment" from "spirv" {
  gpu_validation.amount "input_locations" 16
  gpu_validation.amount "texel_offset" 7
  gpu_validation.amount "texel_offset" -8
  gpu_validation.amount "gather_offset" 7
  gpu_validation.amount "gather_offset" -8
  gpu_validation.binding "a" "input_attachment" at 0, 0 count 4 bytes 0
}

// expected-error @below {{fragment shader 'past' needs 5 input attachments, but 'vulkan1.1' allows 4 [stage-limit]}}
gpu_validation.shader @past "fragment" from "spirv" {
  // expected-error @below {{needs 8 texels of offset, but 'vulkan1.1' allows 7}}
  gpu_validation.amount "texel_offset" 8
  // expected-error @below {{needs 9 texels of negative offset, but 'vulkan1.1' allows 8}}
  gpu_validation.amount "texel_offset" -9
  // expected-error @below {{needs 8 texels of offset in a gather, but 'vulkan1.1' allows 7}}
  gpu_validation.amount "gather_offset" 8
  // expected-error @below {{needs at least 9223372036854775807 texels of negative offset in a gather}}
  gpu_validation.amount "gather_offset" -9223372036854775808
  gpu_validation.binding "a" "input_attachment" at 0, 0 count 5 bytes 0
}

gpu_validation.shader @open "geometry" from "spirv" {
  // expected-warning @below {{needs an unknown number of input components, and 'vulkan1.1' allows 64}}
  gpu_validation.amount "input_locations" ?
  // expected-error @below {{needs at least 9223372036854775807 output components}}
  gpu_validation.amount "output_locations" 4611686018427387904
}

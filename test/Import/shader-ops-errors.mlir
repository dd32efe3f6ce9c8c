// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{one of vertex}}
gpu_validation.shader @s "pixel" from "spirv" {}

// -----

// expected-error @below {{expects parent op}}
gpu_validation.push_constants 4

// -----

gpu_validation.shader @s "compute" from "spirv" {
  gpu_validation.subgroup_size 8
  // expected-error @below {{appears twice in one shader}}
  gpu_validation.subgroup_size 16
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  gpu_validation.workgroup_size x 1 y 1 z 1 by ""
  // expected-error @below {{appears twice in one shader}}
  gpu_validation.workgroup_size x 2 y 1 z 1 by ""
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{is not a fact about a shader}}
  builtin.module {}
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  gpu_validation.fault "recursion" "certain" "" {
    // expected-error @below {{is not a clue}}
    builtin.module {}
  }
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{one of certain, likely, undecided, remark}}
  gpu_validation.fault "recursion" "perhaps" ""
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{one of storage_buffer}}
  gpu_validation.binding "" "buffer" at 0, 0 count 1 bytes 0
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{maximum value is 4294967295}}
  gpu_validation.binding "" "sampler" at 4294967296, 0 count 1 bytes 0
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{non-negative}}
  gpu_validation.push_constants -1
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{positive}}
  gpu_validation.workgroup_variable "" packed 4 std430 4 align 0
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{at least 1 elements}}
  gpu_validation.feature [] for ""
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{exactly 3 elements}}
  gpu_validation.matrix_use [1, 2] of ["", "", "", ""]
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{exactly 4 elements}}
  gpu_validation.matrix_use [1, 2, 3] of [""]
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{has the extent -1}}
  gpu_validation.matrix_use [1, 2, -1] of ["", "", "", ""]
}

// -----

gpu_validation.shader @s "compute" from "spirv" {
  // expected-error @below {{list of stages}}
  gpu_validation.stage_use "" in ["pixel"]
}

// -----

gpu_validation.shader @k "compute" from "spirv" {
  // expected-error @below {{names an unknown rule 'zero-steps'; did you mean 'zero-step'?}}
  gpu_validation.fault "zero-steps" "certain" ""
}

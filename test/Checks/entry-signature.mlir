// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

func.func @fine(%x: f32, %a: memref<?xf32>) attributes {gpu.kernel} { return }

// expected-error @below {{result}}
func.func @result(%x: f32) -> f32 attributes {gpu.kernel} { return %x : f32 }

// expected-error @below {{entry point 'shade' has results}}
func.func @shade(%x: f32) -> f32 attributes {gpu_validation.stage = "fragment"} { return %x : f32 }

// expected-error @below {{argument 0}}
func.func @tensor(%x: tensor<4xf32>) attributes {gpu.kernel} { return }

// expected-error @below {{'both' is marked as both a compute and a vertex entry point}}
func.func @both() attributes {gpu.kernel, gpu_validation.stage = "vertex"} { return }

// expected-error @below {{entry point 'bodiless' has no body}}
func.func private @bodiless() attributes {gpu.kernel}

// expected-error @below {{has a workgroup size of 4 axes}}
func.func @axes() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1, 1]>} { return }

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{variable 'loose' has no set and binding}}
  spirv.GlobalVariable @loose : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
  // expected-error @below {{argument 0 of entry point 'k' cannot be bound}}
  spirv.func @k(%x: f32) "None" {
    %0 = spirv.mlir.addressof @loose : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
}

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-pipeline -o /dev/null

#vce = #spirv.vce<v1.3, [Shader, Int64, GroupNonUniformShuffle], []>
!b = memref<4xf32>

// The default subgroup size says nothing, and neither is anything said of buffers.
gpu.module @silent attributes {spirv.target_env = #spirv.target_env<#vce, #spirv.resource_limits<>>} {
  // expected-warning @below {{needs 5 storage buffers, but the description of 'spirv.target_env' lacks this limit}}
  gpu.func @k(%a: !b, %b: !b, %c: !b, %d: !b, %e: !b) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %x = arith.constant 1.0 : f32
    %zero = arith.constant 0 : i32
    %width = arith.constant 32 : i32
    // expected-warning @below {{may have only 1, 2, 4, 8 or 16 lanes}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %y:2 = gpu.shuffle xor %x, %zero, %width : f32
    %long = arith.extsi %width : i32 to i64
    // expected-error @below {{needs shaderFloat64}}
    %wide = arith.extf %x : f32 to f64
    // expected-error @below {{needs subgroup feature 'arithmetic'}}
    %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    gpu.return
  }
}

gpu.module @eight attributes {spirv.target_env = #spirv.target_env<#vce, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %zero = arith.constant 0 : i32
    %width = arith.constant 32 : i32
    // expected-error @below {{have only 8 lanes}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %y:2 = gpu.shuffle xor %x, %zero, %width : f32
    gpu.return
  }
}

gpu.module @stated attributes {spirv.target_env = #spirv.target_env<#vce, #spirv.resource_limits<min_subgroup_size = 32, max_subgroup_size = 32>>} {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %zero = arith.constant 0 : i32
    %width = arith.constant 32 : i32
    %y:2 = gpu.shuffle xor %x, %zero, %width : f32
    gpu.return
  }
}

// -----

// expected-error @below {{spirv.target_env describes no device}}
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<max_compute_workgroup_size = [8, 8]>>} {
  func.func @k() attributes {gpu.kernel} { return }
}

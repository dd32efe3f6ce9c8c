// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

gpu.module @m {
  gpu.func @fits(%a: memref<33554432xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs 134217732 bytes in one storage buffer, but 'vulkan1.1' allows 134217728}}
  gpu.func @past(%a: memref<33554433xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  gpu.func @dynamic(%a: memref<?xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs at least 9223372036854775807 bytes in one storage buffer}}
  gpu.func @wraps(%a: memref<4294967296x4294967296xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}

// -----

!table = !spirv.ptr<!spirv.struct<(!spirv.array<1025 x vector<4xf32>, stride=16> [0]), Block>, Uniform>
spirv.module Logical GLSL450 {
  // expected-error @below {{needs 16400 bytes in one uniform buffer, but 'vulkan1.1' allows 16384}}
  spirv.GlobalVariable @table bind(0, 0) : !table
  spirv.func @k() "None" {
    %0 = spirv.mlir.addressof @table : !table
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
}

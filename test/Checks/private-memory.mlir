// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-verify-resources -o /dev/null

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"webgpu">} {
  func.func @helper() {
    %own = memref.alloca() : memref<2048xf32>
    return
  }
  memref.global "private" constant @table : memref<4096xi32> = dense<7>

  // Each function has 8192 bytes of its own, and a table takes none.
  gpu.func @fits() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %own = memref.alloca() : memref<2048xf32>
    %table = memref.get_global @table : memref<4096xi32>
    func.call @helper() : () -> ()
    gpu.return
  }

  // expected-error @below {{kernel 'past' needs 8196 bytes of private memory in function 'past', but 'webgpu' guarantees only 8192 [private-memory]}}
  gpu.func @past() private(%one: memref<1xi1, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-note @below {{8192 bytes are allocated here}}
    %own = memref.alloca() : memref<512xvector<3xf32>>
    gpu.return
  }
}

// -----

// On Vulkan the functions add up.
gpu.module @m {
  gpu.func @fits() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %own = memref.alloca() : memref<3964xf32>
    gpu.return
  }

  func.func @helper() {
    %own = memref.alloca() : memref<1xf32>
    return
  }
  // expected-warning @below {{kernel 'past' needs 15860 bytes of private memory for each invocation, but some drivers fail above 15856 [private-memory]}}
  gpu.func @past() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-note @below {{15856 bytes are allocated here}}
    %own = memref.alloca() : memref<3964xf32>
    func.call @helper() : () -> ()
    gpu.return
  }
}

// -----

!fits = !spirv.ptr<!spirv.array<2048 x i32>, Function>
!past = !spirv.ptr<!spirv.array<2049 x i32>, Private>
spirv.module Logical GLSL450 attributes {gpu_validation.device = #gpu_validation.device<"webgpu">} {
  // expected-note @below {{8196 bytes are allocated here for 'stack'}}
  spirv.GlobalVariable @stack : !past
  spirv.GlobalVariable @table : !past
  // expected-error @below {{kernel 'k' needs 8196 bytes of private memory at module scope, but 'webgpu' guarantees only 8192}}
  spirv.func @k() "None" {
    %zero = spirv.Constant 0 : i32
    %values = spirv.Constant dense<7> : tensor<2049xi32> : !spirv.array<2049 x i32>
    %table = spirv.mlir.addressof @table : !past
    spirv.Store "Private" %table, %values : !spirv.array<2049 x i32>
    %stack = spirv.mlir.addressof @stack : !past
    %top = spirv.AccessChain %stack[%zero] : !past, i32 -> !spirv.ptr<i32, Private>
    spirv.Store "Private" %top, %zero : i32
    %own = spirv.Variable : !fits
    %first = spirv.AccessChain %own[%zero] : !fits, i32 -> !spirv.ptr<i32, Function>
    spirv.Store "Function" %first, %zero : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}

// -----

module attributes {gpu_validation.device = #gpu_validation.device<"webgpu">} {
  // expected-warning @below {{needs an unknown number of bytes of private memory in function 'f', and 'webgpu' guarantees only 8192; it depends on DEPTH, which --spec can set}}
  gpu_validation.shader @unknown "fragment" from "wgsl" {
    // expected-note @below {{an unknown number of bytes is allocated here for 'stack'}}
    gpu_validation.private_variable "stack" bytes ? unless ["DEPTH"] in "f"
  }

  // expected-error @below {{needs at least 9223372036854775807 bytes of private memory at module scope}}
  gpu_validation.shader @overflowing "fragment" from "wgsl" {
    // expected-note @below {{9223372036854775807 bytes are allocated here for 'all'}}
    gpu_validation.private_variable "all" bytes 9223372036854775807
    gpu_validation.private_variable "more" bytes 4
  }
}

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

gpu.module @m {
  gpu.func @first(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{kernel 'first' needs shaderFloat64}}
    %wide = arith.extf %x : f32 to f64
    %sum = arith.addf %wide, %wide : f64
    gpu.return
  }
  gpu.func @offered(%x: f32) kernel attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.1", shaderFloat64 = true>} {
    %wide = arith.extf %x : f32 to f64
    gpu.return
  }
  gpu.func @unstated(%x: f32) kernel attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.1", portable = false>} {
    // expected-warning @below {{the description of 'vulkan1.1' does not say whether it has it}}
    %wide = arith.extf %x : f32 to f64
    gpu.return
  }
}

// -----

// Loading and widening a half needs storage of the type, but no arithmetic.
!halves = !spirv.ptr<!spirv.struct<(f16 [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @halves bind(0, 0) : !halves
  spirv.func @k() "None" {
    %zero = spirv.Constant 0 : i32
    // expected-error @below {{needs storageBuffer16BitAccess for 16-bit elements in a storage buffer}}
    %all = spirv.mlir.addressof @halves : !halves
    %first = spirv.AccessChain %all[%zero] : !halves, i32 -> !spirv.ptr<f16, StorageBuffer>
    %half = spirv.Load "StorageBuffer" %first : f16
    %full = spirv.FConvert %half : f16 to f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
}

// -----

// Vulkan loads a binary whole, so what one function needs, all do.
spirv.module Logical GLSL450 attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.1", shaderInt64 = true>} {
  spirv.func @unused(%counter: !spirv.ptr<i64, Workgroup>, %x: i64) "None" {
    // expected-error @below {{kernel 'k' needs shaderSharedInt64Atomics}}
    %old = spirv.AtomicIAdd <Workgroup> <None> %counter, %x : !spirv.ptr<i64, Workgroup>
    // expected-error @below {{kernel 'k' needs maintenance9}}
    %bits = spirv.BitCount %x : i64
    spirv.Return
  }
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
}

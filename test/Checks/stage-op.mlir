// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

func.func @wait() {
  // expected-error @below {{fragment shader 'shade' uses}}
  gpu.barrier
  return
}
func.func @k() attributes {gpu.kernel} {
  call @wait() : () -> ()
  return
}
func.func @shade(%x: f32) attributes {gpu_validation.stage = "fragment"} {
  %local = memref.alloca() : memref<4xf32>
  %y = arith.addf %x, %x : f32
  // expected-note @below {{called from here}}
  call @wait() : () -> ()
  // expected-error @below {{which the fragment stage does not have; move it to a compute entry point}}
  %id = gpu.thread_id x
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @coord built_in("FragCoord") : !spirv.ptr<vector<4xf32>, Input>
  spirv.GlobalVariable @tile : !spirv.ptr<f32, Workgroup>
  spirv.func @fragment() "None" {
    %0 = spirv.mlir.addressof @coord : !spirv.ptr<vector<4xf32>, Input>
    spirv.Kill
  }
  spirv.func @vertex() "None" {
    // expected-error @below {{vertex shader 'vertex' uses builtin FragCoord}}
    %0 = spirv.mlir.addressof @coord : !spirv.ptr<vector<4xf32>, Input>
    // expected-error @below {{vertex shader 'vertex' uses workgroup memory}}
    %1 = spirv.mlir.addressof @tile : !spirv.ptr<f32, Workgroup>
    spirv.Return
  }
  spirv.func @compute() "None" {
    // expected-error @below {{kernel 'compute' uses 'spirv.Kill'}}
    spirv.Kill
  }
  spirv.EntryPoint "Fragment" @fragment, @coord
  spirv.EntryPoint "Vertex" @vertex, @coord
  spirv.EntryPoint "GLCompute" @compute
}

// -----

// expected-error @below {{uses workgroup memory, which the fragment stage does not have}}
func.func @shade(%tile: memref<4xf32, #gpu.address_space<workgroup>>) attributes {gpu_validation.stage = "fragment"} {
  return
}

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

gpu.module @m {
  gpu.func @fits() workgroup(%a: memref<4096xf32, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  // expected-error @below {{needs 16388 bytes of workgroup memory, but 'vulkan1.1' allows 16384}}
  // expected-note @below {{16388 bytes are allocated here}}
  gpu.func @past() workgroup(%a: memref<4097xf32, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  // expected-warning @below {{needs 21840 bytes of workgroup memory if the driver pads it as std430}}
  // expected-note @below {{21840 bytes are allocated here}}
  gpu.func @padded() workgroup(%a: memref<1365xvector<3xf32>, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  // expected-error @below {{needs at least 9223372036854775807 bytes}}
  // expected-note @below {{bytes are allocated here}}
  gpu.func @wraps() workgroup(%a: memref<4294967296x4294967296xf32, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  // expected-warning @below {{needs an unknown number of bytes of workgroup memory}}
  gpu.func @dynamic(%n: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // expected-note @below {{an unknown number of bytes is allocated here}}
    %a = memref.alloc(%n) : memref<?xf32, #gpu.address_space<workgroup>>
    gpu.return
  }
}

// -----

// A global counts once, however often it is reached, and only where it is.
gpu.module @m {
  memref.global "private" @tile : memref<4096xf32, #gpu.address_space<workgroup>> = uninitialized
  func.func @use() {
    %tile = memref.get_global @tile : memref<4096xf32, #gpu.address_space<workgroup>>
    return
  }
  gpu.func @twice() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %tile = memref.get_global @tile : memref<4096xf32, #gpu.address_space<workgroup>>
    func.call @use() : () -> ()
    func.call @use() : () -> ()
    gpu.return
  }
  gpu.func @apart() workgroup(%a: memref<4096xf32, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
}

// -----

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"webgpu">} {
  // expected-error @below {{needs 16400 bytes of workgroup memory, but 'webgpu' allows 16384}}
  // expected-note @below {{16372 bytes are allocated here}}
  gpu.func @rounded() workgroup(%a: memref<4093xf32, #gpu.address_space<workgroup>>, %b: memref<f32, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
}

// -----

!flags = !spirv.ptr<!spirv.array<4097 x i1>, Workgroup>
spirv.module Logical GLSL450 {
  // expected-note @below {{16388 bytes are allocated here for 'flags'}}
  spirv.GlobalVariable @flags : !flags
  // expected-error @below {{needs 16388 bytes of workgroup memory}}
  spirv.func @user() "None" {
    %flags = spirv.mlir.addressof @flags : !flags
    spirv.Return
  }
  spirv.func @other() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @user
  spirv.EntryPoint "GLCompute" @other
}

// -----

// A launch sizes dynamic memory, which also holds each of its views.
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
func.func @launches() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fits = arith.constant 16384 : i32
  %past = arith.constant 16385 : i32
  gpu.launch blocks(%x, %y, %z) in (%a = %c1, %b = %c1, %c = %c1) threads(%u, %v, %w) in (%d = %c1, %e = %c1, %f = %c1) dynamic_shared_memory_size %fits {
    %memory = gpu.dynamic_shared_memory : !bytes
    gpu.terminator
  }
  // expected-error @below {{needs 16388 bytes of workgroup memory}}
  gpu.launch blocks(%x, %y, %z) in (%a = %c1, %b = %c1, %c = %c1) threads(%u, %v, %w) in (%d = %c1, %e = %c1, %f = %c1) dynamic_shared_memory_size %past {
    // expected-note @below {{16388 bytes are allocated here}}
    %memory = gpu.dynamic_shared_memory : !bytes
    gpu.terminator
  }
  // expected-error @below {{needs at least 16388 bytes of workgroup memory}}
  gpu.launch blocks(%x, %y, %z) in (%a = %c1, %b = %c1, %c = %c1) threads(%u, %v, %w) in (%d = %c1, %e = %c1, %f = %c1) {
    // expected-note @below {{an unknown number of bytes}}
    %memory = gpu.dynamic_shared_memory : !bytes
    %view = memref.view %memory[%c0][] : !bytes to memref<4097xf32, #gpu.address_space<workgroup>>
    gpu.terminator
  }
  return
}

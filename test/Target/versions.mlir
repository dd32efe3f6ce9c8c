// A binary has the lowest version that serves, whatever the device loads.
// RUN: split-file %s %t && cd %t
// RUN: for version in 1.0 1.1 1.2 1.3 1.4 1.5 1.6; do \
// RUN:   %judge plain.mlir out --device=vulkan1.3 --set=spirvVersion=$version || exit 1; \
// RUN:   spirv-dis out/k.spv | FileCheck %s --check-prefix=PLAIN || exit 1; done
// PLAIN: Version: 1.0
// PLAIN: OpCapability Shader
// PLAIN-NEXT: OpExtension "SPV_KHR_storage_buffer_storage_class"
// PLAIN-NEXT: OpMemoryModel Logical GLSL450

// RUN: %judge plain.mlir old --device=vulkan1.0 --scalar-arguments=push-constants
// RUN: spirv-dis old/k.spv | FileCheck %s --check-prefix=OLD --implicit-check-not=OpExtension
// RUN: %if lavapipe %{ %run old --arg i32:4 --arg i32:3 --expect 0=7 %}
// OLD: BufferBlock

// RUN: %judge subgroup.mlir out --device=vulkan1.3
// RUN: spirv-dis out/k.spv | FileCheck %s --check-prefix=SUBGROUP --implicit-check-not=OpExtension
// SUBGROUP: Version: 1.3

//--- plain.mlir
gpu.module @m {
  gpu.func @k(%sum: memref<i32>, %step: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %old = memref.atomic_rmw addi %step, %sum[] : (i32, memref<i32>) -> i32
    gpu.return
  }
}

//--- subgroup.mlir
gpu.module @m {
  gpu.func @k(%out: memref<index>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %size = gpu.subgroup_size : index
    memref.store %size, %out[] : memref<index>
    gpu.return
  }
}

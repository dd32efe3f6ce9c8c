// Debian 12's lavapipe has neither clusters nor rotation.
// RUN: %judge %s %t %newer

gpu.module @m {
  // RUN: %if judges %{ %run %t --judges --kernel strided --arg 'f32:range(16)' \
  // RUN:   --expect '0=[sum(range(i // 8 * 8 + i % 2, i // 8 * 8 + 8, 2)) for i in range(16)]' %}
  gpu.func @strided(%data: memref<16xf32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<16xf32>
    %r = gpu.subgroup_reduce add %v uniform cluster(size = 4, stride = 2) : (f32) -> f32
    memref.store %r, %data[%i] : memref<16xf32>
    gpu.return
  }

  // RUN: %if judges %{ %run %t --judges --kernel rotate --arg 'i32:range(16)' \
  // RUN:   --expect '0=[i // 4 * 4 + (i + 1) % 4 if i % 8 < 4 else i for i in range(16)]' %}
  gpu.func @rotate(%data: memref<16xi32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<16xi32>
    %moved, %valid = gpu.rotate %v, 1, 4 : i32
    %r = arith.select %valid, %moved, %v : i32
    memref.store %r, %data[%i] : memref<16xi32>
    gpu.return
  }
}

// Each kernel is right, and each barrier or wait that it needs is missed when it is removed.
// RUN: %python %S/Inputs/removals.py %s | FileCheck %s --match-full-lines

!tile = memref<128xf32, #gpu.address_space<workgroup>>
gpu.module @m [#rocdl.target<chip = "gfx942">] {
  // The compiler adds the wait for a load before `lds_barrier`, but not before `s.barrier`.
  // CHECK: load_into_lds: right
  // CHECK-NEXT: without amdgpu.memory_counter_wait: data-race
  // CHECK-NEXT: without rocdl.s.barrier: data-race
  gpu.func @load_into_lds(%in: memref<128xf32>, %out: memref<128xf32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c127 = arith.constant 127 : index
    %t = gpu.thread_id x
    amdgpu.gather_to_lds %in[%t], %tile[%t] : f32, memref<128xf32>, !tile
    amdgpu.memory_counter_wait load(0) ds(0)
    rocdl.s.barrier
    %other = arith.subi %c127, %t : index
    %v = memref.load %tile[%other] : !tile
    memref.store %v, %out[%t] : memref<128xf32>
    gpu.return
  }
}

// -----

!tile = memref<128xf32, #gpu.address_space<workgroup>>
!fat = memref<100xf32, #amdgpu.address_space<fat_raw_buffer>>
gpu.module @m [#rocdl.target<chip = "gfx942">] {
  // The buffers are shorter than the workgroup, and drop what lies past their ends.
  // CHECK: buffers: right
  // CHECK-NEXT: without amdgpu.lds_barrier: data-race
  gpu.func @buffers(%in: memref<100xf32>, %out: memref<100xf32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c127 = arith.constant 127 : index
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %t = gpu.thread_id x
    %fat = amdgpu.fat_raw_buffer_cast %in : memref<100xf32> to !fat
    %v = memref.load %fat[%t] : !fat
    memref.store %v, %tile[%t] : !tile
    amdgpu.sched_barrier allow = <none>
    amdgpu.lds_barrier
    %other = arith.subi %c127, %t : index
    %w = memref.load %tile[%other] : !tile
    %sums = amdgpu.mfma 16x16x4 %w * %w + %zeros blgp = none : f32, f32, vector<4xf32>
    %sum = vector.extract %sums[0] : f32 from vector<4xf32>
    %at = arith.index_cast %t : index to i32
    amdgpu.raw_buffer_store {boundsCheck = true} %sum -> %out[%at] : f32 -> memref<100xf32>, i32
    gpu.return
  }
}

// -----

!tile = memref<128xindex, #gpu.address_space<workgroup>>
gpu.module @m [#rocdl.target<chip = "gfx1201">] {
  // Here `lds_barrier` is lowered to fences around a signal and a wait.
  // CHECK: split_barrier: right
  // CHECK-NEXT: without amdgpu.lds_barrier: data-race
  gpu.func @split_barrier(%out: memref<128xindex>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %lane = gpu.lane_id
    memref.store %t, %tile[%t] : !tile
    amdgpu.lds_barrier
    %v = memref.load %tile[%lane] : !tile
    memref.store %v, %out[%t] : memref<128xindex>
    gpu.return
  }
}

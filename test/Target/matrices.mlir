// Debian 12's spirv-val and lavapipe do not know cooperative matrices.
// REQUIRES: judges
// RUN: %judge %s %t --device=lavapipe --set=cooperativeMatrix=true --set=vulkanMemoryModel=true

!A = !gpu.mma_matrix<8x8xf16, "AOp">
!B = !gpu.mma_matrix<8x8xf16, "BOp">
!C = !gpu.mma_matrix<8x8xf32, "COp">
gpu.module @m {
  // Twice a times the transpose of a, plus 1, doubled. The barrier and the atomic
  // must follow the Vulkan memory model too.
  // RUN: %run %t --judges --kernel product --arg 'f16:[i % 7 for i in range(64)]' --arg 'f32:[0] * 64' --arg i32:0 \
  // RUN:   --expect '1=[2 + 4 * sum(a0[i * 8 + k] * a0[j * 8 + k] for k in range(8)) for i in range(8) for j in range(8)]' \
  // RUN:   --expect 2=8
  gpu.func @product(%in: memref<8x8xf16>, %out: memref<8x8xf32>, %count: memref<i32>)
      workgroup(%tile : memref<8x8xf32, 3>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32
    %a = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 8 : index} : memref<8x8xf16> -> !A
    %b = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 8 : index, transpose} : memref<8x8xf16> -> !B
    %ones = gpu.subgroup_mma_constant_matrix %one : !C
    %sum = affine.for %i = 0 to 2 iter_args(%c = %ones) -> !C {
      %d = gpu.subgroup_mma_compute %a, %b, %c : !A, !B -> !C
      affine.yield %d : !C
    }
    %twice = gpu.subgroup_mma_elementwise addf %sum, %sum : (!C, !C) -> !C
    gpu.subgroup_mma_store_matrix %twice, %tile[%c0, %c0] {leadDimension = 8 : index} : !C, memref<8x8xf32, 3>
    gpu.barrier
    %row = gpu.thread_id x
    %v = vector.load %tile[%row, %c0] : memref<8x8xf32, 3>, vector<8xf32>
    vector.store %v, %out[%row, %c0] : memref<8x8xf32>, vector<8xf32>
    %step = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %step, %count[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  // RUN: %run %t --judges --kernel elements --arg 'f32:range(64)' --expect '0=[i * i for i in range(64)]'
  gpu.func @elements(%data: memref<64xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %loaded = gpu.subgroup_mma_load_matrix %data[%c0] {leadDimension = 8 : index} : memref<64xf32> -> !C
    %r = affine.for %i = 0 to 8 iter_args(%m = %loaded) -> !C {
      %x = gpu.subgroup_mma_extract_thread_local %m[%i] : !C -> f32
      %y = arith.mulf %x, %x : f32
      %next = gpu.subgroup_mma_insert_thread_local %y, %m[%i] : f32, !C -> !C
      affine.yield %next : !C
    }
    gpu.subgroup_mma_store_matrix %r, %data[%c0] {leadDimension = 8 : index} : !C, memref<64xf32>
    gpu.return
  }

  // RUN: %run %t --judges --kernel signed --arg 'i8:[-2] * 64' --arg 'i32:[0] * 64' --expect '1=[32] * 64'
  gpu.func @signed(%in: memref<64xi8>, %out: memref<64xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %a = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 8 : index} : memref<64xi8> -> !gpu.mma_matrix<8x8xsi8, "AOp">
    %b = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 8 : index} : memref<64xi8> -> !gpu.mma_matrix<8x8xsi8, "BOp">
    %c = gpu.subgroup_mma_load_matrix %out[%c0] {leadDimension = 8 : index} : memref<64xi32> -> !gpu.mma_matrix<8x8xi32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c
        : !gpu.mma_matrix<8x8xsi8, "AOp">, !gpu.mma_matrix<8x8xsi8, "BOp"> -> !gpu.mma_matrix<8x8xi32, "COp">
    gpu.subgroup_mma_store_matrix %d, %out[%c0] {leadDimension = 8 : index} : !gpu.mma_matrix<8x8xi32, "COp">, memref<64xi32>
    gpu.return
  }
}

// RUN: gpu-validate check --print-program %s | grep -v ' at loc' | FileCheck %s --match-full-lines
!shared = memref<8x16xf32, #gpu.address_space<workgroup>>
!part = memref<4xf32, strided<[32], offset: ?>, #gpu.address_space<workgroup>>
gpu.module @m {
  memref.global "private" constant @table : memref<3xi32> = dense<[5, 6, 7]>

  gpu.func @views(%in: memref<?x?xf32> {gpu_validation.name = "input"}, %n: i32 {gpu_validation.name = "count"})
      workgroup(%tile: !shared {gpu_validation.name = "tile"}) kernel {
    %t = gpu.thread_id x
    %i = arith.index_cast %n : i32 to index
    %v = memref.load %in[%t, %i] : memref<?x?xf32>
    %column = memref.subview %tile[1, %i] [4, 1] [2, 1] : !shared to !part
    memref.store %v, %column[%t] : !part
    %flat = memref.collapse_shape %tile [[0, 1]] : !shared into memref<128xf32, #gpu.address_space<workgroup>>
    %table = memref.get_global @table : memref<3xi32>
    %entry = memref.load %table[%t] : memref<3xi32>
    %j = arith.index_cast %entry : i32 to index
    %old = memref.atomic_rmw addf %v, %flat[%j] : (f32, memref<128xf32, #gpu.address_space<workgroup>>) -> f32
    gpu.return
  }

  gpu.func @vectors(%in: memref<8x8xi32> {gpu_validation.name = "input"}, %n: index) kernel {
    %t = gpu.thread_id x
    %pad = arith.constant 9 : i32
    %row = vector.load %in[%t, %n] : memref<8x8xi32>, vector<4xi32>
    %edge = vector.transfer_read %in[%n, %t], %pad : memref<8x8xi32>, vector<2xi32>
    %mixed = vector.shuffle %row, %edge [3, 5] : vector<4xi32>, vector<2xi32>
    %mask = vector.constant_mask [1] : vector<2xi1>
    %sum = vector.mask %mask { vector.reduction <add>, %edge : vector<2xi32> into i32 } : vector<2xi1> -> i32
    %both = vector.insert %sum, %mixed[1] : i32 into vector<2xi32>
    vector.mask %mask { vector.transfer_write %both, %in[%t, %t] {in_bounds = [true]} : vector<2xi32>, memref<8x8xi32> } : vector<2xi1>
    vector.store %both, %in[%n, %n] : memref<8x8xi32>, vector<2xi32>
    gpu.return
  }

  gpu.func @matrix(%in: memref<8x16xf16> {gpu_validation.name = "input"}, %n: index) kernel {
    %m = gpu.subgroup_mma_load_matrix %in[%n, %n] {leadDimension = 16 : index} : memref<8x16xf16> -> !gpu.mma_matrix<2x2xf16, "COp">
    gpu.subgroup_mma_store_matrix %m, %in[%n, %n] {leadDimension = 8 : index} : !gpu.mma_matrix<2x2xf16, "COp">, memref<8x16xf16>
    gpu.return
  }
}

// CHECK: kernel 'views'
// CHECK-NEXT: buffer @input, binding 0:0, may alias
// CHECK-NEXT: workgroup @tile, 512 bytes
// CHECK-NEXT: private @table, 12 bytes
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = mul host(input.dim1), 4
// CHECK-NEXT:   %2 = read @input[local.x of host(input.dim0) by %1][host(count) of host(input.dim1) by 4]
// CHECK-NEXT:   %3 = part %2, 0
// CHECK-NEXT:   %4 = mul.index local.x, 2
// CHECK-NEXT:   %5 = add.index %4, 1
// CHECK-NEXT:   write @tile[%5 of 8 by 64][host(count) of 16 by 4][local.x of 4] (%3)
// CHECK-NEXT:   write @table, 3 x 4 bytes (5, 6, 7)
// CHECK-NEXT:   %6 = read @table[local.x of 3 by 4]
// CHECK-NEXT:   %7 = part %6, 0
// CHECK-NEXT:   %8 = atomic_update @tile[%7 of 128 by 4][%7 of 128], scope device (%3)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end
// CHECK-NEXT: kernel 'vectors'
// CHECK-NEXT: buffer @input, 256 bytes, binding 0:0, may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = read @input[local.x of 8 by 32][host(arg1) span 4 of 8 by 4], 4 x 4 bytes, as signed input
// CHECK-NEXT:   %2 = part %1, 3
// CHECK-NEXT:   %3 = less_s local.x, 8
// CHECK-NEXT:   %4 = block
// CHECK-NEXT:     if %3
// CHECK-NEXT:       %5 = read @input[host(arg1) of 8 by 32][local.x of 8 by 4], as signed input
// CHECK-NEXT:       %6 = part %5, 0
// CHECK-NEXT:       exit %4 (%6)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %4 (9)
// CHECK-NEXT:   end
// CHECK-NEXT:   %7 = part %4, 0
// CHECK-NEXT:   %8 = add.index local.x, 1
// CHECK-NEXT:   %9 = less_s %8, 8
// CHECK-NEXT:   %10 = block
// CHECK-NEXT:     if %9
// CHECK-NEXT:       %11 = read @input[host(arg1) of 8 by 32][%8 of 8 by 4], as signed input
// CHECK-NEXT:       exit %10
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %10
// CHECK-NEXT:   end
// CHECK-NEXT:   write @input[local.x of 8 by 32][local.x of 8 by 4] (%2)
// CHECK-NEXT:   write @input[host(arg1) of 8 by 32][host(arg1) span 2 of 8 by 4], 2 x 4 bytes (%2, %7)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end
// CHECK-NEXT: kernel 'matrix'
// CHECK-NEXT: buffer @input, 256 bytes, binding 0:0, may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   cooperate.subgroup
// CHECK-NEXT:   %1 = read @input[host(arg1) of 8 by 32][host(arg1) span 2 of 16 by 2], 2 x 2 bytes, by subgroup
// CHECK-NEXT:   %2 = part %1, 0 : i16
// CHECK-NEXT:   %3 = part %1, 1 : i16
// CHECK-NEXT:   %4 = add host(arg1), 1
// CHECK-NEXT:   %5 = read @input[%4 of 8 by 32][host(arg1) span 2 of 16 by 2], 2 x 2 bytes, by subgroup
// CHECK-NEXT:   %6 = part %5, 0 : i16
// CHECK-NEXT:   %7 = part %5, 1 : i16
// CHECK-NEXT:   %8 = unknown %2, %3, %6, %7
// CHECK-NEXT:   %9 = mul.index host(arg1), 16
// CHECK-NEXT:   %10 = add.index %9, host(arg1)
// CHECK-NEXT:   cooperate.subgroup
// CHECK-NEXT:   %11 = unknown %8 : i16
// CHECK-NEXT:   write @input[%10 span 2 of 128 by 2], 2 x 2 bytes, by subgroup (%11)
// CHECK-NEXT:   %12 = add %10, 8
// CHECK-NEXT:   write @input[%12 span 2 of 128 by 2], 2 x 2 bytes, by subgroup (%11)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// RUN: gpu-validation-opt %s --verify-diagnostics --gpu-validation-verify-resources -o /dev/null

// A stored import holds no code, and so holds the findings.
// RUN: rm -rf %t && gpu-validate compile %s --report-only -o %t 2>/dev/null
// RUN: gpu-validate import %t/*strides.spv -o %t/stored.mlir
// RUN: expect-exit 1 gpu-validate check %t/stored.mlir --device=nvidia-rtx5090 2>&1 | FileCheck %s
// CHECK: error: the stride of this cooperative matrix is 34 bytes, {{.*}} [matrix-alignment]

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!narrow = !gpu.mma_matrix<16x4xf16, "AOp">

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"nvidia-rtx5090">} {
  gpu.func @strides(%padded: memref<16x24xf16>, %odd: memref<16x17xf16>, %half: memref<16x20xf16>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %0 = gpu.subgroup_mma_load_matrix %padded[%c0, %c0] {leadDimension = 24 : index} : memref<16x24xf16> -> !a
    // expected-error @below {{the stride of this cooperative matrix is 34 bytes, but Vulkan needs a multiple of 16 [matrix-alignment]}}
    %1 = gpu.subgroup_mma_load_matrix %odd[%c0, %c0] {leadDimension = 17 : index} : memref<16x17xf16> -> !a
    // A row of four halves needs only 8 bytes, but a column of sixteen needs 16.
    %2 = gpu.subgroup_mma_load_matrix %half[%c0, %c0] {leadDimension = 20 : index} : memref<16x20xf16> -> !narrow
    // expected-error @below {{the stride of this cooperative matrix is 40 bytes}}
    %3 = gpu.subgroup_mma_load_matrix %half[%c0, %c0] {leadDimension = 20 : index, transpose} : memref<16x20xf16> -> !narrow
    gpu.return
  }

  gpu.func @starts(%in: memref<64x64xf16>, %any: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %0 = gpu.subgroup_mma_load_matrix %in[%c4, %c8] {leadDimension = 64 : index} : memref<64x64xf16> -> !a
    // expected-error @below {{the offset of this cooperative matrix in its memory is 1032 bytes, but Vulkan needs a multiple of 16}}
    %1 = gpu.subgroup_mma_load_matrix %in[%c8, %c4] {leadDimension = 64 : index} : memref<64x64xf16> -> !a

    // The host may well choose a column that is aligned. No row mends this one.
    %2 = gpu.subgroup_mma_load_matrix %in[%c4, %any] {leadDimension = 64 : index} : memref<64x64xf16> -> !a
    // expected-error @below {{in its memory is 8 bytes more than a multiple of 16}}
    %3 = gpu.subgroup_mma_load_matrix %in[%any, %c4] {leadDimension = 64 : index} : memref<64x64xf16> -> !a
    gpu.return
  }
}

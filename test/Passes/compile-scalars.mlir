// A launch passes each scalar in the buffer that the binary reads it from, so
// stock gpu-to-llvm takes it with the options of MLIR's Vulkan runner.
// RUN: gpu-validation-opt %s --gpu-validation-compile=device=desktop -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: mlir-opt %t.mlir --gpu-to-llvm='use-bare-pointers-for-kernels intersperse-sizes-for-kernels' \
// RUN:   --reconcile-unrealized-casts | FileCheck %s --check-prefix=LOWERED --implicit-check-not=memref.

// Push constants have no buffer.
// RUN: gpu-validation-opt %s --gpu-validation-compile='device=desktop push-constants' \
// RUN:   | FileCheck %s --check-prefix=PUSHED
// PUSHED: gpu.launch_func {{.*}} args(%{{.*}} : f32, %{{.*}} : memref<4xf32>, %{{.*}} : index, %{{.*}} : i1)

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32, %out: memref<4xf32>, %i: index, %flag: i1) kernel {
      scf.if %flag {
        memref.store %x, %out[%i] : memref<4xf32>
      }
      gpu.return
    }
  }
  // CHECK: func.func @host(%[[X:.*]]: f32, %[[OUT:.*]]: memref<4xf32>, %[[I:.*]]: index, %[[FLAG:.*]]: i1)
  func.func @host(%x: f32, %out: memref<4xf32>, %i: index, %flag: i1) {
    %c1 = arith.constant 1 : index
    // CHECK: memref.store %[[X]], %[[XS:.*]][%{{.*}}] : memref<1xf32>
    // CHECK: %[[WORD:.*]] = arith.index_cast %[[I]] : index to i32
    // CHECK: memref.store %[[WORD]], %[[IS:.*]][%{{.*}}] : memref<1xi32>
    // CHECK: %[[BIT:.*]] = arith.extui %[[FLAG]] : i1 to i32
    // CHECK: memref.store %[[BIT]], %[[FLAGS:.*]][%{{.*}}] : memref<1xi32>
    // CHECK: args(%[[XS]] : memref<1xf32>, %[[OUT]] : memref<4xf32>, %[[IS]] : memref<1xi32>, %[[FLAGS]] : memref<1xi32>)
    // CHECK-COUNT-3: memref.dealloc
    // LOWERED: gpu.launch_func {{.*}} args(%{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : i64, %{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : i64, %{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : i64, %{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : i64)
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%x : f32, %out : memref<4xf32>, %i : index, %flag : i1)
    return
  }
}
// CHECK: #gpu.kernel_metadata<"k", (memref<1xf32>, memref<4xf32>, memref<1xi32>, memref<1xi32>) -> ()

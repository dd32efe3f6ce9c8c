// A host in MLIR needs no statements, and gets assertions for what it does not show.
//
// RUN: gpu-validate check %s --device=sm_80 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=error:
// RUN: gpu-validation-opt %s --gpu-validation-assert-conditions=device=sm_80 -o %t.mlir
// RUN: FileCheck %s --check-prefix=ASSERT --implicit-check-not=cf.assert < %t.mlir

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @ragged(%a: memref<?xi32>) kernel {
      %i = gpu.global_id x
      %x = arith.index_cast %i : index to i32
      // CHECK: hosts.mlir:[[#@LINE+1]]:7: warning: with arg0.dim0 = 1, invocation (1, 0, 0) writes element [1] of 'arg0'
      memref.store %x, %a[%i] : memref<?xi32>
      gpu.return
    }
    gpu.func @whole(%a: memref<?xi32>) kernel {
      %i = gpu.global_id x
      %x = arith.index_cast %i : index to i32
      memref.store %x, %a[%i] : memref<?xi32>
      gpu.return
    }
    gpu.func @counted(%a: memref<?xi32>, %n: index) kernel {
      %i = gpu.global_id x
      %x = arith.index_cast %i : index to i32
      %inside = arith.cmpi ult, %i, %n : index
      scf.if %inside {
        memref.store %x, %a[%i] : memref<?xi32>
      }
      gpu.return
    }
  }

  // ASSERT-LABEL: func.func @unguarded
  // ASSERT: cf.assert {{.*}}, "kernel 'ragged' needs that 'arg0.dim0' is at least 64 x (the group count along x)"
  // ASSERT-NEXT: gpu.launch_func
  func.func @unguarded(%a: memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %n = memref.dim %a, %c0 : memref<?xi32>
    %groups = affine.apply affine_map<()[n] -> (n ceildiv 64)>()[%n]
    gpu.launch_func @kernels::@ragged blocks in (%groups, %c1, %c1) threads in (%c64, %c1, %c1) args(%a : memref<?xi32>)
    return
  }

  // The host rounds down, or tests the size first.
  // ASSERT-LABEL: func.func @guarded
  func.func @guarded(%a: memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %n = memref.dim %a, %c0 : memref<?xi32>
    %fewer = arith.divsi %n, %c64 : index
    gpu.launch_func @kernels::@whole blocks in (%fewer, %c1, %c1) threads in (%c64, %c1, %c1) args(%a : memref<?xi32>)
    %rest = arith.remui %n, %c64 : index
    %even = arith.cmpi eq, %rest, %c0 : index
    scf.if %even {
      %groups = arith.ceildivui %n, %c64 : index
      gpu.launch_func @kernels::@whole blocks in (%groups, %c1, %c1) threads in (%c64, %c1, %c1) args(%a : memref<?xi32>)
    }
    return
  }

  // Only the second launch has a buffer whose size the host does not show.
  // ASSERT-LABEL: func.func @sized
  // ASSERT: gpu.launch_func
  // ASSERT: cf.assert {{.*}}, "kernel 'counted' needs that 'arg0.dim0' is at least arg1"
  // ASSERT-NEXT: gpu.launch_func
  func.func @sized(%given: memref<?xi32>, %n: index) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %own = memref.alloc(%n) : memref<?xi32>
    %groups = arith.ceildivui %n, %c64 : index
    gpu.launch_func @kernels::@counted blocks in (%groups, %c1, %c1) threads in (%c64, %c1, %c1) args(%own : memref<?xi32>, %n : index)
    gpu.launch_func @kernels::@counted blocks in (%groups, %c1, %c1) threads in (%c64, %c1, %c1) args(%given : memref<?xi32>, %n : index)
    return
  }
}

// CHECK: 1 proved, 1 conditional, 1 unproved

// A later check takes the assertions as shown.
// RUN: gpu-validate check %t.mlir --device=sm_80 --strict | FileCheck %s --check-prefix=AFTER
// AFTER: 3 proved, 0 conditional, 0 unproved

// gpu-validation-place-barriers inserts the barriers that mend races.

// RUN: gpu-validation-opt %s --gpu-validation-place-barriers='device=lavapipe report-only=true' \
// RUN:   -o %t.mlir 2> %t.remarks
// RUN: FileCheck %s --implicit-check-not=gpu.barrier < %t.mlir
// RUN: FileCheck %s --check-prefix=SAYS --implicit-check-not=warning: < %t.remarks
// RUN: gpu-validation-opt %t.mlir --gpu-validation-place-barriers='device=lavapipe report-only=true' | diff - %t.mlir

// A race that stays is an error, as each is without `insert`.
// RUN: expect-exit 1 gpu-validation-opt %s --gpu-validation-place-barriers=device=lavapipe
// RUN: gpu-validation-opt %s --gpu-validation-place-barriers='insert=false remove=false report-only=true' | grep -c gpu.barrier | grep -x 1

!tile = memref<64xindex, #gpu.address_space<workgroup>>
!row = memref<64xindex>
gpu.module @m {
  // One barrier serves two pairs.
  // SAYS: remark: inserted a barrier, since one invocation may read an element of '{{.*}}' that another has written
  // SAYS: note: the earlier write
  // SAYS: note: the later read
  // CHECK-LABEL: @two_pairs
  // CHECK-COUNT-2: memref.store
  // CHECK-NEXT: gpu.barrier
  gpu.func @two_pairs() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    memref.store %t, %b[%t] : !tile
    %x = memref.load %a[%u] : !tile
    %y = memref.load %b[%u] : !tile
    gpu.return
  }

  // It stands outside the loops, though one within would serve both pairs.
  // CHECK-LABEL: @outermost
  // CHECK: gpu.barrier
  // CHECK-NEXT: affine.for
  // CHECK: }
  // CHECK-NEXT: gpu.barrier
  gpu.func @outermost(%out: !row) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    affine.for %i = 0 to 4 {
      %x = memref.load %b[%u] : !tile
      memref.store %x, %out[%t] : !row
      %y = memref.load %a[%u] : !tile
    }
    memref.store %t, %b[%t] : !tile
    gpu.return
  }

  // A tile that is refilled needs two, for as many rounds as the host asks.
  // CHECK-LABEL: @refill
  // CHECK: affine.for
  // CHECK-COUNT-2: gpu.barrier
  gpu.func @refill(%n: index) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    affine.for %i = 0 to %n {
      memref.store %t, %a[%t] : !tile
      %x = memref.load %a[%u] : !tile
    }
    gpu.return
  }

  // It stays out of a branch that only some take.
  // CHECK-LABEL: @branch
  // CHECK: gpu.barrier
  // CHECK-NEXT: scf.if
  gpu.func @branch() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %low = arith.cmpi ult, %t, %u : index
    memref.store %t, %a[%t] : !tile
    scf.if %low {
      %x = memref.load %a[%u] : !tile
      memref.store %x, %b[%t] : !tile
    }
    gpu.return
  }

  // It enters a branch that all take together, and a function of this kernel's.
  // CHECK-LABEL: func.func @swap
  // CHECK: memref.store
  // CHECK-NEXT: gpu.barrier
  // CHECK-LABEL: @uniform
  // CHECK: scf.if
  // CHECK: gpu.barrier
  func.func @swap(%tile: !tile, %t: index, %u: index) {
    memref.store %t, %tile[%t] : !tile
    %x = memref.load %tile[%u] : !tile
    return
  }
  gpu.func @uniform(%mode: i1) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    scf.if %mode {
      func.call @swap(%a, %t, %u) : (!tile, index, index) -> ()
      %own = memref.load %a[%u] : !tile
      memref.store %own, %a[%t] : !tile
    }
    gpu.return
  }

  // A barrier in the wrong place makes way for one in the right place.
  // CHECK-LABEL: @misplaced
  // CHECK: memref.store
  // CHECK-NEXT: gpu.barrier
  gpu.func @misplaced() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    gpu.barrier
    memref.store %t, %a[%t] : !tile
    %x = memref.load %a[%u] : !tile
    gpu.return
  }

  // An address from data may be any.
  // CHECK-LABEL: @gather
  // CHECK: gpu.barrier
  gpu.func @gather(%in: !row) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %c63 = arith.constant 63 : index
    memref.store %t, %a[%t] : !tile
    %datum = memref.load %in[%t] : !row
    %at = arith.andi %datum, %c63 : index
    %x = memref.load %a[%at] : !tile
    gpu.return
  }

  // The host is not asked to keep a step out of the way.
  // CHECK-LABEL: @step
  // CHECK: gpu.barrier
  // CHECK-NEXT: scf.if
  gpu.func @step(%step: index) workgroup(%a: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %reaches = arith.cmpi uge, %t, %step : index
    memref.store %t, %a[%t] : !tile
    scf.if %reaches {
      %below = arith.subi %t, %step : index
      %x = memref.load %a[%below] : !tile
    }
    gpu.return
  }

  // The host could keep these two apart, but a barrier asks nothing of it.
  // CHECK-LABEL: @lifted
  // CHECK: memref.store
  // CHECK-NEXT: gpu.barrier
  gpu.func @lifted(%n: index) workgroup(%a: memref<256xindex, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = arith.addi %t, %n : index
    memref.store %t, %a[%t] : memref<256xindex, #gpu.address_space<workgroup>>
    memref.store %t, %a[%u] : memref<256xindex, #gpu.address_space<workgroup>>
    gpu.return
  }

  // SAYS: remark: kernel 'unproved' may still have a race, because there is no proof of workgroup_races
  // CHECK-LABEL: @unproved
  gpu.func @unproved(%in: !row) workgroup(%a: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %slot = memref.load %in[%t] : !row
    %at = arith.muli %slot, %slot : index
    memref.store %t, %a[%at] : !tile
    gpu.return
  }

  // Only a divergent barrier could order these two.
  // SAYS: :[[@LINE+10]]:{{.*}} warning: {{.*}} [data-race]
  // CHECK-LABEL: @divergent
  gpu.func @divergent(%out: !row) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %c60 = arith.constant 60 : index
    %some = arith.cmpi ult, %t, %c60 : index
    scf.if %some {
      memref.store %t, %a[%t] : !tile
      %x = memref.load %a[%u] : !tile
      memref.store %x, %out[%t] : !row
    }
    gpu.return
  }

  // No barrier orders two workgroups.
  // SAYS: :[[@LINE+6]]:{{.*}} warning: {{.*}} [data-race]
  // CHECK-LABEL: @two_workgroups
  gpu.func @two_workgroups(%out: !row) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %t = gpu.thread_id x
    %group = gpu.block_id x
    memref.store %group, %out[%t] : !row
    gpu.return
  }
}

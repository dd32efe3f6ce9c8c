// gpu-validation-place-barriers removes the barriers that no proof needs.

// DEFINE: %{place} = gpu-validation-opt --allow-unregistered-dialect --gpu-validation-place-barriers
// RUN: %{place}=device=lavapipe %s -o %t.mlir 2> %t.remarks
// RUN: FileCheck %s --implicit-check-not=gpu.barrier < %t.mlir
// RUN: FileCheck %s --check-prefix=SAYS --implicit-check-not=warning: < %t.remarks
// RUN: %{place}=device=lavapipe %t.mlir | diff - %t.mlir
// RUN: gpu-validation-opt --allow-unregistered-dialect %s -o %t.same
// RUN: %{place}=remove=false %s | diff - %t.same

// What is known of the device and the host lets more go.
// RUN: %{place}='device=nvidia-rtx5090 assume=arg1=64' %s | FileCheck %s --check-prefix=KNOWN
// RUN: %{place}=device=nvidia-rtx5090,lavapipe %s | FileCheck %s --implicit-check-not=gpu.barrier

// RUN: echo 'module attributes {gpu_validation.keep} {}' | not gpu-validation-opt 2>&1 | FileCheck %s --check-prefix=MARK
// MARK: 'gpu_validation.keep' must be a unit attribute, on a gpu.barrier

!tile = memref<64xindex, #gpu.address_space<workgroup>>
!row = memref<64xindex>
module attributes {gpu.container_module} {
gpu.module @m {
  // SAYS: remark: removed a barrier, since no two invocations rely on it
  // CHECK-LABEL: @own_element
  gpu.func @own_element() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    gpu.barrier
    %x = memref.load %a[%t] : !tile
    gpu.return
  }

  // Of two that serve, the one outside the loop stays.
  // SAYS: remark: removed a barrier
  // SAYS: :[[@LINE+9]]:{{.*}} note: this barrier orders accesses that the removed one ordered too
  // CHECK-LABEL: @outer
  // CHECK: gpu.barrier
  // CHECK-NEXT: affine.for
  gpu.func @outer() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    gpu.barrier
    affine.for %i = 0 to 4 {
      gpu.barrier
      %x = memref.load %a[%u] : !tile
    }
    gpu.return
  }

  // A loop that may not run does not order the code around it.
  // CHECK-LABEL: @no_trip
  // CHECK: affine.for
  // CHECK-COUNT-2: gpu.barrier
  // CHECK: }
  // CHECK-NEXT: gpu.barrier
  gpu.func @no_trip(%n: index) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    affine.for %i = 0 to %n {
      memref.store %t, %b[%t] : !tile
      gpu.barrier
      %x = memref.load %b[%u] : !tile
      gpu.barrier
    }
    gpu.barrier
    %y = memref.load %a[%u] : !tile
    gpu.return
  }

  // A marked barrier stays, and does the work of its neighbour.
  // CHECK-LABEL: @marked
  // CHECK-COUNT-2: gpu.barrier {gpu_validation.keep}
  gpu.func @marked() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    gpu.barrier {gpu_validation.keep}
    gpu.barrier
    %x = memref.load %a[%u] : !tile
    gpu.barrier {gpu_validation.keep}
    gpu.return
  }

  // The host may bind overlapping ranges, unless the kernel says that it will not.
  // CHECK-LABEL: @may_alias
  // CHECK: gpu.barrier
  // CHECK-LABEL: @no_alias
  gpu.func @may_alias(%in: !row, %out: !row) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %x = memref.load %in[%t] : !row
    gpu.barrier
    memref.store %x, %out[%t] : !row
    gpu.return
  }
  gpu.func @no_alias(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %x = memref.load %in[%t] : !row
    gpu.barrier
    memref.store %x, %out[%t] : !row
    gpu.return
  }

  // With several workgroups, it may still work in place.
  // CHECK-LABEL: @rows_in_place
  // CHECK: gpu.barrier
  gpu.func @rows_in_place(%in: memref<4x64xf32>, %out: memref<4x64xf32>) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %g = gpu.block_id x
    %x = memref.load %in[%g, %u] : memref<4x64xf32>
    gpu.barrier
    memref.store %x, %out[%g, %t] : memref<4x64xf32>
    gpu.return
  }

  // Atomic operations do not race, but the barrier makes the count complete.
  // The order of two sums cannot show.
  // CHECK-LABEL: @count
  // CHECK: gpu.barrier
  // CHECK-COUNT-2: memref.atomic_rmw
  // CHECK-NEXT: gpu.barrier
  gpu.func @count(%out: memref<64xi32>) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %zero = arith.constant 0 : i32
    %bins = memref.alloc() : memref<64xi32, #gpu.address_space<workgroup>>
    memref.store %zero, %bins[%t] : memref<64xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %0 = memref.atomic_rmw addi %one, %bins[%c0] : (i32, memref<64xi32, #gpu.address_space<workgroup>>) -> i32
    gpu.barrier
    %1 = memref.atomic_rmw addi %one, %bins[%c0] : (i32, memref<64xi32, #gpu.address_space<workgroup>>) -> i32
    gpu.barrier
    %sum = memref.atomic_rmw addi %zero, %bins[%c0] : (i32, memref<64xi32, #gpu.address_space<workgroup>>) -> i32
    memref.store %sum, %out[%t] : memref<64xi32>
    gpu.return
  }

  // Without its barrier, it would be right only for a large enough offset.
  // CHECK-LABEL: @condition
  // CHECK: gpu.barrier
  // KNOWN-LABEL: @condition
  // KNOWN-NOT: gpu.barrier
  gpu.func @condition(%data: memref<?xf32>, %offset: index) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %from = arith.addi %t, %offset : index
    %x = memref.load %data[%from] : memref<?xf32>
    gpu.barrier
    memref.store %x, %data[%t] : memref<?xf32>
    gpu.return
  }

  // An invocation reads its own element only if subgroups have 32 lanes.
  // CHECK-LABEL: @lanes
  // CHECK: gpu.barrier
  // KNOWN-LABEL: @lanes
  // KNOWN-NOT: gpu.barrier
  // KNOWN-LABEL: @launches
  gpu.func @lanes() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %subgroup = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %at = affine.apply affine_map<(s, l) -> ((s * 32 + l) mod 64)>(%subgroup, %lane)
    memref.store %t, %a[%t] : !tile
    gpu.barrier
    %x = memref.load %a[%at] : !tile
    gpu.return
  }

  // Only its second launch needs the barrier.
  // CHECK-LABEL: @launches
  // CHECK: gpu.barrier
  gpu.func @launches(%mask: index) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %at = arith.xori %t, %mask : index
    memref.store %t, %a[%t] : !tile
    gpu.barrier
    %x = memref.load %a[%at] : !tile
    gpu.return
  }

  // One kernel does not need this barrier, but the other does.
  // CHECK-LABEL: func.func @shared
  // CHECK: gpu.barrier
  func.func @shared() {
    gpu.barrier
    return
  }
  gpu.func @idle() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    func.call @shared() : () -> ()
    gpu.return
  }
  gpu.func @busy() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    memref.store %t, %a[%t] : !tile
    func.call @shared() : () -> ()
    %x = memref.load %a[%u] : !tile
    gpu.return
  }

  // SAYS: remark: kernel 'unread' keeps its barriers as they are, because {{.*}}my.op
  // CHECK-LABEL: @unread
  // CHECK-COUNT-2: gpu.barrier
  gpu.func @unread() workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    gpu.barrier
    gpu.barrier
    "my.op"() : () -> ()
    gpu.return
  }

  // SAYS: remark: kernel 'scatter' keeps its barriers as they are, because there is no proof of workgroup_races
  // CHECK-LABEL: @scatter
  // CHECK: gpu.barrier
  gpu.func @scatter(%in: !row) workgroup(%a: !tile, %b: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %slot = memref.load %in[%t] : !row
    %at = arith.muli %slot, %slot : index
    memref.store %t, %a[%at] : !tile
    gpu.barrier
    gpu.return
  }

  // SAYS: remark: kernel 'no_size' keeps its barriers as they are, because its workgroup size is not known
  // CHECK-LABEL: @no_size
  // CHECK: gpu.barrier
  gpu.func @no_size() kernel {
    gpu.barrier
    gpu.return
  }
}
func.func @host() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch_func @m::@launches blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%c0 : index)
  gpu.launch_func @m::@launches blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%c1 : index)
  return
}
}

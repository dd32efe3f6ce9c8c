// gpu-validation-place-barriers edits no kernel in which a barrier may do more than to order two
// accesses. Each of these has a needless barrier, or lacks one.

// RUN: gpu-validation-opt %s -o %t.same
// RUN: gpu-validation-opt %s --gpu-validation-place-barriers=report-only=true 2> %t.remarks | diff - %t.same
// RUN: FileCheck %s --implicit-check-not=remark: < %t.remarks

!tile = memref<64xi32, #gpu.address_space<workgroup>>
!row = memref<64xi32>
gpu.module @cuda [#nvvm.target<chip = "sm_80">] {
  // CHECK: remark: kernel 'copies' keeps its barriers as they are, because it has asynchronous accesses, or barriers that count arrivals
  gpu.func @copies(%in: !row) workgroup(%a: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %copy = nvgpu.device_async_copy %in[%t], %a[%t], 1 : !row to !tile
    gpu.barrier
    gpu.return
  }

  // CHECK: remark: kernel 'named' keeps its barriers as they are, because it has
  gpu.func @named(%out: !row) workgroup(%a: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %id = arith.constant 1 : i32
    %count = arith.constant 64 : i32
    memref.store %id, %a[%t] : !tile
    nvvm.barrier.arrive id = %id number_of_threads = %count
    %x = memref.load %a[%u] : !tile
    memref.store %x, %out[%t] : !row
    gpu.return
  }
}

gpu.module @rocm [#rocdl.target<chip = "gfx1201">] {
  // CHECK: remark: kernel 'halves' keeps its barriers as they are, because it has
  gpu.func @halves(%out: !row) workgroup(%a: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %one = arith.constant 1 : i32
    rocdl.s.barrier.signal id = -1
    memref.store %one, %a[%t] : !tile
    %x = memref.load %a[%u] : !tile
    rocdl.s.barrier.wait id = -1
    memref.store %x, %out[%t] : !row
    gpu.return
  }
}

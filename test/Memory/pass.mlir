// RUN: gpu-validation-opt %s --gpu-validation-verify-memory --verify-diagnostics -o /dev/null
// RUN: gpu-validation-opt %s --gpu-validation-pipeline --verify-diagnostics -o /dev/null

// The other families leave memory alone.
// RUN: grep -v // %s | gpu-validation-opt --gpu-validation-verify-hazards -o /dev/null 2>&1 | count 0

// DEFINE: %{table} = gpu-validation-opt %S/Inputs/table.mlir -o /dev/null
// RUN: %{table} --gpu-validation-verify-memory=assume=entries=256 2>&1 | count 0
// RUN: expect-exit 1 %{table} --gpu-validation-verify-memory=assume=entries=257 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PAST
// PAST: table.mlir:12:7: error: invocation (0, 0, 0) writes element [256] of 'table', which has 256 elements [out-of-bounds]

// RUN: %{table} --gpu-validation-verify-memory=prove=true 2>&1 | FileCheck %s --check-prefix=PROVE
// PROVE: table.mlir:12:7: remark: kernel 'fill' has no race in workgroup memory and stays within its workgroup and private memory as long as 'entries' is at most 256 [unproved]

// RUN: %{table} --gpu-validation-verify-memory=buffer-size=out=512 2>&1 | count 0
// RUN: %{table} --gpu-validation-verify-memory=buffer-size=out=511 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: warning: the type of 'out' has 512 bytes, but its buffer is stated to have only 511 [out-of-bounds]

// RUN: expect-exit 1 %{table} --gpu-validation-verify-memory=assume=entrys=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NAME
// NAME: no kernel has an integer argument, push constant or uniform named 'entrys'; did you mean 'entries'?

!tile = memref<64xf32, #gpu.address_space<workgroup>>
gpu.module @m {
  func.func @mirror(%tile: !tile, %id: index) -> f32 {
    %c63 = arith.constant 63 : index
    %other = arith.subi %c63, %id : index
    // expected-note @below {{the read, in the loop's previous iteration}}
    %value = memref.load %tile[%other] : !tile
    return %value : f32
  }

  gpu.func @blur(%data: memref<64xf32>) workgroup(%tile: !tile {gpu_validation.name = "tile"})
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    affine.for %round = 0 to 2 {
      %mine = memref.load %data[%id] : memref<64xf32>
      // expected-error @below {{invocation (0, 0, 0) writes element [0] of 'tile' while invocation (63, 0, 0) may still be reading it [data-race]}}
      // expected-note @below {{a barrier here would order them}}
      memref.store %mine, %tile[%id] : !tile
      gpu.barrier
      %theirs = func.call @mirror(%tile, %id) : (!tile, index) -> f32
      memref.store %theirs, %data[%id] : memref<64xf32>
    }
    gpu.return
  }

  // Its addresses come from data, so nothing is said of it.
  gpu.func @scatter(%places: memref<64xi32>, %value: f32) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    %place = memref.load %places[%id] : memref<64xi32>
    %at = arith.index_cast %place : i32 to index
    memref.store %value, %tile[%at] : !tile
    gpu.return
  }
}

// --gpu-validation-after-each names the pass that brings a finding.

// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{opt} = gpu-validation-opt -o /dev/null --gpu-validation-after-each
// DEFINE: %{only} = FileCheck %s --implicit-check-not=error: --implicit-check-not=warning: --check-prefix
// DEFINE: %{drop} = transform-preload-library{transform-library-paths=drop.mlir},transform-interpreter

// A new error fails its pass.
// RUN: %{opt} reverse.mlir --canonicalize --gpu-kernel-outlining --cse 2>&1 | count 0
// RUN: expect-exit 1 %{opt} reverse.mlir --pass-pipeline='builtin.module(canonicalize,%{drop},cse)' 2>&1 \
// RUN:   | %{only}=ERROR
// ERROR: error: {{.*}} [data-race]
// ERROR: note: this first appears after the pass 'transform-interpreter'

// It is reported once, though its kernel moves, its ops lose their locations and
// it is converted.
// RUN: %{opt}=report-only=true reverse.mlir 2>&1 --pass-pipeline='builtin.module(%{drop}, \
// RUN:   gpu-launch-sink-index-computations,gpu-kernel-outlining,strip-debuginfo,gpu.module(cse))' | %{only}=ONCE
// ONCE: warning: {{.*}} [data-race]
// ONCE: after the pass 'transform-interpreter'

// A fault of the input is no pass's, and does not stop one that may mend it.
// RUN: grep -v gpu.barrier reverse.mlir | %{opt} --canonicalize --gpu-kernel-outlining 2>&1 | %{only}=INPUT
// INPUT: warning: {{.*}} [data-race]
// INPUT: note: the input already has this, before any pass

// A nested pass is named, and the kernel is judged with the launch that lies
// outside that pass's op.
// RUN: expect-exit 1 %{opt} helper.mlir 2>&1 --pass-pipeline='builtin.module( \
// RUN:   transform-preload-library{transform-library-paths=drop.mlir}, \
// RUN:   gpu.module(cse,func.func(transform-interpreter),canonicalize))' | %{only}=ERROR

// So is a pass that changes only the device.
// RUN: expect-exit 1 %{opt} reverse.mlir --cse 2>&1 \
// RUN:   --gpu-validation-attach-device='device=desktop set=maxComputeSharedMemorySize=511' | %{only}=DEVICE
// DEVICE: error: {{.*}} [workgroup-memory]
// DEVICE: after the pass 'gpu-validation-attach-device'

// Work that is not yet spread over invocations is no fault. Once it is, all the
// ops have the location of the one that they came from, and so are printed.
// RUN: %{opt} linalg.mlir --convert-linalg-to-parallel-loops --convert-scf-to-cf 2>&1 | count 0
// RUN: mlir-opt tiled.mlir --convert-linalg-to-loops --mlir-print-debuginfo | %{opt} --cse 2>&1 | FileCheck %s --check-prefix=OPS
// OPS: warning: {{.*}} [data-race]
// OPS: note: it happens here: memref.store
// OPS: note: the read{{.*}}: %{{[0-9]+}} = memref.load

// A linalg op is spread over invocations once each has its own tile.
// RUN: %{opt} tiled.mlir --cse --convert-linalg-to-loops 2>&1 | %{only}=INPUT
// RUN: %{opt} partly.mlir --cse 2>&1 | count 0
// RUN: expect-exit 1 %{opt} partly.mlir --cse --convert-linalg-to-loops 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: error: {{.*}} [data-race]
// LOWERED: after the pass 'convert-linalg-to-loops'

// RUN: expect-exit 2 %{opt}=devise=desktop reverse.mlir 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: the options 'devise=desktop' are malformed
// RUN: expect-exit 2 %{opt}=spec=0=1 reverse.mlir
// RUN: expect-exit 1 %{opt} missing.mlir

//--- reverse.mlir
!tile = memref<128xf32, #gpu.address_space<workgroup>>
func.func @reverse(%data: memref<128xf32>) {
  %c1 = arith.constant 1 : index
  %c127 = arith.constant 127 : index
  %c128 = arith.constant 128 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : !tile
    %x = memref.load %data[%t] : memref<128xf32>
    memref.store %x, %tile[%t] : !tile
    gpu.barrier
    %other = arith.subi %c127, %t : index
    %y = memref.load %tile[%other] : !tile
    memref.store %y, %data[%t] : memref<128xf32>
    gpu.terminator
  }
  return
}

//--- helper.mlir
module attributes {gpu.container_module} {
  gpu.module @m {
    func.func @sync() {
      gpu.barrier
      return
    }
    gpu.func @k(%data: memref<64xf32>) kernel {
      %c63 = arith.constant 63 : index
      %t = gpu.thread_id x
      %other = arith.subi %c63, %t : index
      %x = memref.load %data[%other] : memref<64xf32>
      func.call @sync() : () -> ()
      memref.store %x, %data[%t] : memref<64xf32>
      gpu.return
    }
  }
  func.func @host(%data: memref<64xf32>) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%data : memref<64xf32>)
    return
  }
}

//--- drop.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %barrier = transform.structured.match ops{["gpu.barrier"]} in %root : (!transform.any_op) -> !transform.any_op
    %nothing = transform.structured.replace %barrier { gpu.printf "here" } : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

//--- linalg.mlir
func.func @add(%a: memref<8x8xf32>, %sum: memref<8x8xf32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    linalg.add ins(%a, %sum : memref<8x8xf32>, memref<8x8xf32>) outs(%sum : memref<8x8xf32>)
    gpu.terminator
  }
  return
}

//--- partly.mlir
!tile = memref<8xf32, #gpu.address_space<workgroup>>
func.func @accumulate(%in: memref<8xf32>, %out: memref<8xf32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) workgroup(%tile: !tile) {
    %x = memref.load %in[%t] : memref<8xf32>
    memref.store %x, %tile[%t] : !tile
    gpu.barrier
    linalg.add ins(%tile, %out : !tile, memref<8xf32>) outs(%out : memref<8xf32>)
    gpu.terminator
  }
  return
}

//--- tiled.mlir
// Each invocation's tile is the source of its neighbour's.
!tile = memref<4xf32, strided<[1], offset: ?>>
func.func @shift(%data: memref<36xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %own = arith.muli %t, %c4 : index
    %next = arith.addi %own, %c4 : index
    %from = memref.subview %data[%next] [4] [1] : memref<36xf32> to !tile
    %to = memref.subview %data[%own] [4] [1] : memref<36xf32> to !tile
    linalg.copy ins(%from : !tile) outs(%to : !tile)
    gpu.terminator
  }
  return
}

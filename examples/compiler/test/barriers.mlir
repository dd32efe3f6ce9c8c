// A compiler need not place barriers itself. This kernel has none, and gets the one that it needs.

// RUN: rm -rf "%t" && mkdir "%t" && cd "%t"
// RUN: mlir-opt "%s" "--load-dialect-plugin=%{plugin}" "--load-pass-plugin=%{plugin}" \
// RUN:   --verify-diagnostics --mlir-print-op-generic -o compiled.mlir --pass-pipeline='builtin.module( \
// RUN:     gpu-validation-place-barriers{device=android15}, \
// RUN:     gpu-validation-compile{device=android15 strict=true})'
// RUN: unpack compiled.mlir .

// RUN: printf '\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0' > in
// RUN: cp in out
// RUN: host . reverse_kernel 1 in out
// RUN: od -An -td4 out | FileCheck "%s"
// CHECK: 4 3 2 1

!tile = memref<4xi32, #gpu.address_space<workgroup>>

func.func @reverse(%in: memref<4xi32>, %out: memref<4xi32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : !tile
    %read = memref.load %in[%x] : memref<4xi32>
    // expected-note @below {{the earlier write}}
    memref.store %read, %tile[%x] : !tile
    %opposite = arith.subi %c3, %x : index
    // expected-remark @below {{inserted a barrier}}
    // expected-note @below {{the later read}}
    %turned = memref.load %tile[%opposite] : !tile
    memref.store %turned, %out[%x] : memref<4xi32>
    gpu.terminator
  }
  return
}

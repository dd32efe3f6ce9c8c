// From linalg to numbers. Stock passes map the op to workgroups, the plugin checks
// and compiles the kernel, and a small Vulkan program runs it.

// RUN: rm -rf "%t" && mkdir "%t" && cd "%t"
// RUN: mlir-opt "%s" "--load-dialect-plugin=%{plugin}" "--load-pass-plugin=%{plugin}" \
// RUN:   --mlir-print-op-generic -o compiled.mlir --pass-pipeline='builtin.module( \
// RUN:     func.func(convert-linalg-to-parallel-loops, \
// RUN:               scf-parallel-loop-tiling{parallel-loop-tile-sizes=2}, \
// RUN:               gpu-map-parallel-loops, convert-parallel-loops-to-gpu, canonicalize), \
// RUN:     gpu-validation-compile{device=android15 strict=true})'
// RUN: unpack compiled.mlir .

// RUN: printf '\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0' > in
// RUN: cp in out
// RUN: host . square_kernel 2 in out
// RUN: od -An -td4 out | FileCheck "%s"
// CHECK: 1 4 9 16

func.func @square(%in: memref<4xi32>, %out: memref<4xi32>) {
  linalg.mul ins(%in, %in : memref<4xi32>, memref<4xi32>) outs(%out : memref<4xi32>)
  return
}

// After fitting, the limit on a run-time size counts the smaller workgroups.
// RUN: gpu-validate compile %s -o %t --fit 2>&1 | FileCheck %s
// CHECK: must be at most 8388096 to stay within the 65535 workgroups

// The surplus of the last large workgroup is no cause for a warning.
// RUN: sed 's/ceildivui %%n,/ceildivui %%problem,/' %s | gpu-validate compile - -o %t --fit --problem-size=600 --strict

func.func @f(%out: memref<?xindex>, %n: index) {
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  %problem = arith.constant 600 : index
  %groups = arith.ceildivui %n, %c512 : index
  gpu.launch blocks(%x, %y, %z) in (%a = %groups, %b = %c1, %c = %c1) threads(%u, %v, %w) in (%d = %c512, %e = %c1, %f = %c1) {
    %id = gpu.global_id x
    memref.store %id, %out[%id] : memref<?xindex>
    gpu.terminator
  }
  return
}

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-contracts -o /dev/null

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 8, 8, 1>} { gpu.return }
  gpu.func @unsized() kernel { gpu.return }
}
gpu_validation.dispatch @m::@k groups [2, 2] problem_size [16, 9]
gpu_validation.dispatch @m::@k groups [0] problem_size [0]
// expected-error @below {{has 2 x 8 = 16 invocations along y, but the problem needs 17; dispatch 3 workgroups}}
gpu_validation.dispatch @m::@k groups [2, 2] problem_size [16, 17]
// expected-warning @below {{has 2 x 8 = 16 invocations along x, but the problem needs only 8; dispatch 1 workgroup}}
gpu_validation.dispatch @m::@k groups [2, 2] problem_size [8, 16]
// The product saturates, and so covers the largest problem.
gpu_validation.dispatch @m::@k groups [1152921504606846976] problem_size [9223372036854775807]
// expected-warning @below {{cannot tell whether the dispatch of kernel 'unsized' covers 16 invocations along x}}
gpu_validation.dispatch @m::@unsized groups [2] problem_size [16]
// expected-error @below {{but the problem needs 524281; that takes 65536 workgroups, and 'vulkan1.1' allows 65535, so fold the dispatch onto another axis}}
gpu_validation.dispatch @m::@k groups [65535] problem_size [524281]

// -----

gpu.module @m {
  gpu.func @unfolds(%out: memref<?xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = gpu.block_id x
    %y = gpu.block_id y
    %width = arith.constant 35000 : index
    %row = arith.muli %y, %width : index
    %id = arith.addi %row, %x : index
    memref.store %id, %out[%id] : memref<?xindex>
    gpu.return
  }
  gpu.func @ignores_y(%out: memref<?xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %id = gpu.block_id x
    memref.store %id, %out[%id] : memref<?xindex>
    gpu.return
  }
}
gpu_validation.dispatch @m::@unfolds groups [35000, 2] problem_size [70000]
// expected-error @below {{the folded dispatch of kernel 'unfolds' has 35000 x 2 x 1 = 70000 workgroups, but the problem needs 70001}}
gpu_validation.dispatch @m::@unfolds groups [35000, 2] problem_size [70001]
// Swapped counts are no fold.
// expected-error @below {{has 2 x 1 = 2 invocations along x, but the problem needs 3}}
// expected-warning @below {{has 3 x 1 = 3 invocations along y, but the problem needs only 2}}
gpu_validation.dispatch @m::@unfolds groups [2, 3] problem_size [3, 2]
// expected-error @below {{has 4 x 1 = 4 invocations along x, but the problem needs 8}}
// expected-warning @below {{has 2 x 1 = 2 invocations along y, but the problem needs only 1}}
gpu_validation.dispatch @m::@ignores_y groups [4, 2] problem_size [8]

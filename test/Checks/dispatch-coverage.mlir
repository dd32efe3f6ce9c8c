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

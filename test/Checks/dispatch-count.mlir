// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
    // expected-error @below {{kernel 'declared' needs 65536 workgroups along y}}
    gpu.func @declared() kernel attributes {known_grid_size = array<i32: 1, 65536, 1>} { gpu.return }
    gpu.func @covering() kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  }
  gpu_validation.dispatch @m::@covering problem_size [4194240]
  // expected-error @below {{kernel 'covering' needs 65536 workgroups along x}}
  gpu_validation.dispatch @m::@covering problem_size [4194241]

  func.func @host(%n: index, %short: i16) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c511 = arith.constant 511 : index
    %c512 = arith.constant 512 : index
    %c65535 = arith.constant 65535 : index
    %c65536 = arith.constant 65536 : index
    %minus = arith.constant -1 : index
    gpu.launch_func @m::@k blocks in (%c65535, %c0, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{needs 65536 workgroups along z, but 'vulkan1.1' allows 65535}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c65536) threads in (%c1, %c1, %c1)
    // expected-error @below {{is launched with -1 workgroups along y}}
    gpu.launch_func @m::@k blocks in (%c1, %minus, %c1) threads in (%c1, %c1, %c1)

    // Ranges settle these.
    %capped = arith.minui %n, %c65535 : index
    %widened = arith.index_castui %short : i16 to index
    gpu.launch_func @m::@k blocks in (%capped, %widened, %c1) threads in (%c1, %c1, %c1)
    %beyond = arith.addi %widened, %c65536 : index
    // expected-error @below {{needs at least 65536 workgroups along x}}
    gpu.launch_func @m::@k blocks in (%beyond, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }

  // 65535 * 512 = 33553920.
  // expected-note @below {{this is the size}}
  func.func @runtime(%n: index) {
    %c1 = arith.constant 1 : index
    %c511 = arith.constant 511 : index
    %c512 = arith.constant 512 : index
    %ceil = arith.ceildivui %n, %c512 : index
    // expected-remark @below {{must be at most 33553920 to stay within the 65535 workgroups}}
    gpu.launch_func @m::@k blocks in (%ceil, %c1, %c1) threads in (%c1, %c1, %c1)
    %sum = arith.addi %c511, %n : index
    %spelled = arith.divui %sum, %c512 : index
    // expected-remark @below {{must be at most 33553920}}
    gpu.launch_func @m::@k blocks in (%spelled, %c1, %c1) threads in (%c1, %c1, %c1)
    %affine = affine.apply affine_map<()[n] -> (n ceildiv 512)>()[%n]
    // expected-remark @below {{must be at most 33553920}}
    gpu.launch_func @m::@k blocks in (%affine, %c1, %c1) threads in (%c1, %c1, %c1)
    %floor = arith.divui %n, %c512 : index
    // expected-remark @below {{must be at most 33554431}}
    gpu.launch_func @m::@k blocks in (%floor, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

// -----

// A launch that never runs, and a count that divides by zero, say nothing.
func.func @unsettled(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 100000 : index
  %no = arith.constant false
  scf.if %no {
    gpu.launch blocks(%x, %y, %z) in (%a = %many, %b = %c1, %c = %c1) threads(%u, %v, %w) in (%d = %c1, %e = %c1, %f = %c1) { gpu.terminator }
  }
  // expected-note @below {{this is the size}}
  %count = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%n, %c0]
  // expected-remark @below {{follows from a run-time size}}
  gpu.launch blocks(%x, %y, %z) in (%a = %count, %b = %c1, %c = %c1) threads(%u, %v, %w) in (%d = %c1, %e = %c1, %f = %c1) { gpu.terminator }
  return
}

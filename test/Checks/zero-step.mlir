// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-hazards -o /dev/null

gpu.module @m {
  func.func @rows() {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %size = gpu.block_dim x
    // expected-note @below {{the step is computed here}}
    %step = arith.divui %size, %c16 : index
    // expected-error @below {{invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]}}
    scf.for %i = %c0 to %c16 step %step {}
    scf.for %never = %c16 to %c16 step %step {}
    %usable = arith.cmpi ne, %step, %c0 : index
    scf.if %usable {
      %guarded = arith.divui %c16, %step : index
    }
    return
  }
  gpu.func @sixteen() kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    func.call @rows() : () -> ()
    gpu.return
  }
  gpu.func @fifteen() kernel attributes {known_block_size = array<i32: 15, 1, 1>} {
    // expected-note @below {{called from here}}
    func.call @rows() : () -> ()
    gpu.return
  }
  gpu.func @unknown(%n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %ratio = arith.divui %n, %n : index
    gpu.return
  }
  gpu.func @tested() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    // expected-error @below {{invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]}}
    %end = scf.while (%i = %c0) : (index) -> index {
      %more = arith.cmpi ult, %i, %c8 : index
      scf.condition(%more) %i : index
    } do {
    ^body(%i: index):
      %next = arith.addi %i, %c0 : index
      scf.yield %next : index
    }
    gpu.return
  }
}

// -----

func.func @split() {
  %c16 = arith.constant 16 : index
  %lanes = gpu.subgroup_size : index
  // expected-note @below {{the divisor is computed here}}
  %rows = arith.divui %lanes, %c16 : index
  // expected-error @below {{at subgroup size 8 of 'lavapipe', the invocation in lane 0 divides by zero [zero-step]}}
  // expected-warning @below {{at subgroup sizes 4 and 8 of 'apple-m1', the invocation in lane 0 divides by zero [zero-step]}}
  %each = arith.remui %c16, %rows : index
  return
}
func.func @always() attributes {gpu.kernel, gpu_validation.device = #gpu_validation.device<"lavapipe">} {
  // expected-note @below {{called from here}}
  call @split() : () -> ()
  return
}
func.func @sometimes() attributes {gpu.kernel, gpu_validation.device = #gpu_validation.device<"apple-m1", allowVaryingSubgroupSize = true>} {
  // expected-note @below {{called from here}}
  call @split() : () -> ()
  return
}
func.func @never() attributes {gpu.kernel, gpu_validation.device = #gpu_validation.device<"nvidia-rtx5090">} {
  call @split() : () -> ()
  return
}

// -----

gpu.module @m {
  gpu.func @indirect(%i: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>, gpu_validation.device = #gpu_validation.device<"lavapipe">} {
    %c16 = arith.constant 16 : index
    %c65536 = arith.constant 65536 : index
    %subgroups = gpu.num_subgroups : index
    // expected-note @below {{the divisor is computed here}}
    %rows = arith.divui %subgroups, %c16 : index
    // expected-warning @below {{at subgroup size 8 of 'lavapipe', invocation (0, 0, 0) divides by zero; the result is never used [zero-step]}}
    %0 = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%i, %rows]
    // An index has 32 bits.
    // expected-note @below {{the divisor is computed here}}
    %wrapped = arith.muli %c65536, %c65536 : index
    // expected-error @below {{invocation (0, 0, 0) divides by zero [zero-step]}}
    %1:2 = affine.delinearize_index %i into (%wrapped) : index, index
    gpu.return
  }
}

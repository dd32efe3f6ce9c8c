// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

gpu.module @m {
  // expected-error @below {{'arith.constant' cannot stand at the top of a gpu.module}}
  %stray = arith.constant 1 : i32
  func.func @unreached() {
    gpu.printf "not judged"
    return
  }
  gpu.func @k(%p: i1) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    scf.if %p {
      // expected-error @below {{'gpu.printf'}}
      gpu.printf "nested"
    }
    // expected-error @below {{'builtin.module'}}
    builtin.module { func.func @inner() { "my.op"() : () -> () } }
    // expected-error @below {{'my.op'}}
    "my.op"() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m attributes {gpu_validation.policy = #gpu_validation.policy<allow_ops = ["my.*"], deny_ops = ["my.bad", "math.exp"]>} {
  "my.table"() : () -> ()
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    "my.op"() : () -> ()
    // expected-error @below {{the policy denies 'my.bad'}}
    "my.bad"() : () -> ()
    // expected-error @below {{the policy denies 'math.exp'}}
    %y = math.exp %x : f32
    gpu.return
  }
}

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

// expected-note @below {{it is declared here}}
func.func private @missing()
func.func @pair() -> (index, index) {
  %id = gpu.thread_id x
  return %id, %id : index, index
}
func.func @k() attributes {gpu.kernel} {
  // expected-error @below {{'missing' has no body}}
  call @missing() : () -> ()
  %ids:2 = call @pair() : () -> (index, index)
  return
}

// -----

module attributes {gpu_validation.policy = #gpu_validation.policy<strict_helpers = true>} {
  // expected-error @below {{the policy allows a helper one result, but 'pair' has 2}}
  func.func @pair() -> (index, index) {
    // expected-error @below {{the policy allows no gpu op in a helper, but 'pair' has 'gpu.thread_id'}}
    %id = gpu.thread_id x
    return %id, %id : index, index
  }
  func.func @k() attributes {gpu.kernel} {
    %own = gpu.thread_id x
    // expected-note @below {{called from here}}
    %ids:2 = call @pair() : () -> (index, index)
    return
  }
}

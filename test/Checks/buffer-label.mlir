// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-contracts -o /dev/null

module attributes {gpu_validation.policy = #gpu_validation.policy<reserved_labels = ["params"], reserved_suffixes = ["_in", "_out"]>} {
  func.func @k() attributes {gpu.kernel} { return }
  gpu_validation.dispatch buffers ["inbox", "outcome", "params2"]
  // expected-error @below {{buffer label 'params' is reserved: a binding of that name would resolve to the host's own 'params'}}
  gpu_validation.dispatch buffers ["params"]
  // expected-error @below {{'food_in' ends in the reserved suffix '_in': a binding of that name would resolve to a buffer labelled 'food'}}
  gpu_validation.dispatch buffers ["food_in"]
  // expected-error @below {{buffer label 'state' repeats}}
  gpu_validation.dispatch buffers ["state", "state"]
}

// -----

// Nothing is reserved by default.
func.func @k() attributes {gpu.kernel} { return }
gpu_validation.dispatch buffers ["params", "food_in"]

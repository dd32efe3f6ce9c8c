// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-contracts -o /dev/null

!b = memref<4xf32>
module attributes {gpu_validation.policy = #gpu_validation.policy<reserved_labels = ["params"], reserved_suffixes = ["_in", "_out"]>} {
  func.func @k(%plain: !b {gpu_validation.name = "state"},
               %suffixed: !b {gpu_validation.name = "state_out"},
               %reserved: !b {gpu_validation.name = "params"},
               %nameless: !b,
               // expected-error @below {{binding 'state_in_out' of kernel 'k' needs a buffer labelled 'state_in', but the host has only 'state'}}
               %twice: !b {gpu_validation.name = "state_in_out"}) attributes {gpu.kernel} {
    return
  }
  gpu_validation.dispatch @k buffers ["state"]
  func.func @unlabelled(%a: !b {gpu_validation.name = "any"}) attributes {gpu.kernel} { return }
}

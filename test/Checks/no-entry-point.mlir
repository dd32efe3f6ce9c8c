// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

// expected-error @below {{the input has no entry point; in MLIR that is a 'gpu.func ... kernel'}}
module {
  func.func @host() { return }
  gpu.module @m { gpu.func @helper() { gpu.return } }
}

// -----

gpu.module @m { gpu.func @k() kernel { gpu.return } }
gpu_validation.dispatch @m::@k groups [1]
// expected-error @below {{the dispatch names 'typo', which is no entry point}}
gpu_validation.dispatch @m::@typo groups [1]

// Code that is not read may write the private memory that it is handed.
// RUN: gpu-validation-opt %s --allow-unregistered-dialect --verify-diagnostics \
// RUN:   --gpu-validation-verify-hazards --gpu-validation-verify-memory -o /dev/null

gpu.module @m {
  gpu.func @filled(%out: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %own = memref.alloca() : memref<i32>
    // expected-warning @below {{this code is not checked, because what 'acme.fill' does is not known}}
    "acme.fill"(%own) : (memref<i32>) -> ()
    %value = memref.load %own[] : memref<i32>
    memref.store %value, %out[] : memref<i32>
    gpu.return
  }

  gpu.func @changed() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %yes = arith.constant true
    %flag = memref.alloca() : memref<i1>
    memref.store %yes, %flag[] : memref<i1>
    // expected-warning @below {{this code is not checked, because what 'acme.fill' does is not known}}
    "acme.fill"(%flag) : (memref<i1>) -> ()
    %waits = memref.load %flag[] : memref<i1>
    // expected-note @below {{this test may differ between invocations}}
    scf.if %waits {
      // expected-warning @below {{whether an invocation reaches this barrier depends on a value that may differ}}
      gpu.barrier
    }
    gpu.return
  }
}

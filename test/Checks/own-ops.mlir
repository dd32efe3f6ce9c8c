// RUN: gpu-validation-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics \
// RUN:   --gpu-validation-pipeline='allow-op=my.*'
// RUN: expect-exit 2 gpu-validate check %s --describe-op=my.id=thread_id 2>&1 | FileCheck %s
// CHECK: error: an op is described as in 'my.id=thread_id.x', not as 'my.id=thread_id'; the meanings are thread_id, block_id,

gpu.module @unexplained {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // expected-warning @below {{'my.shared' gives memory that cannot be counted; say what it is with --describe-op=my.shared=allocation or --describe-op=my.shared=binding [unsupported-op]}}
    // expected-warning @below {{this code is not checked, because what 'my.shared' does is not known}}
    %tile = "my.shared"() : () -> memref<1000000xf32, 3>
    // expected-note @below {{it may depend on 'my.id', whose meaning is not known; say what it is, as in --describe-op=my.id=thread_id.x}}
    // expected-warning @below {{this code is not checked, because what 'my.id' does is not known}}
    %id = "my.id"() : () -> index
    %c3 = arith.constant 3 : index
    %few = arith.cmpi ult, %id, %c3 : index
    // expected-note @below {{this test may differ between invocations}}
    scf.if %few {
      // expected-warning @below {{whether an invocation reaches this barrier depends on a value that may differ}}
      gpu.barrier
    }
    // expected-warning @below {{'my.once' holds a barrier, and it is not known which invocations run its regions}}
    // expected-warning @below {{this code is not checked, because what 'my.once' does is not known}}
    "my.once"() ({
      gpu.barrier
      "my.end"() : () -> ()
    }) : () -> ()
    gpu.return
  }
}

// -----

#ops = #gpu_validation.policy<describe_ops = ["my.*=pure", "my.id=thread_id.x", "my.sync=barrier",
                                              "my.shared=allocation", "my.buffer=binding"]>
gpu.module @described attributes {gpu_validation.policy = #ops} {
  gpu.func @sound() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = "my.id"() : () -> index
    %out = "my.buffer"() {binding = 0 : i32} : () -> memref<64xf32>
    %tile = "my.shared"() : () -> memref<4096xf32, 3>
    %x = memref.load %out[%id] : memref<64xf32>
    memref.store %x, %tile[%id] : memref<4096xf32, 3>
    %mode = "my.mode"() : () -> i1
    scf.if %mode { "my.sync"() : () -> () }
    "my.sync"() : () -> ()
    %y = memref.load %tile[%c0] : memref<4096xf32, 3>
    memref.store %y, %out[%id] : memref<64xf32>
    gpu.return
  }

  // expected-error @below {{needs 16388 bytes of workgroup memory, but 'vulkan1.1' allows 16384}}
  gpu.func @large() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // expected-note @below {{16388 bytes are allocated here}}
    %tile = "my.shared"() : () -> memref<4097xf32, 3>
    gpu.return
  }

  gpu.func @racy() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = "my.id"() : () -> index
    %n = "my.id"() : () -> i32
    %first = "my.buffer"() {binding = 1 : i32} : () -> memref<64xi32>
    %again = "my.buffer"() {binding = 1 : i32} : () -> memref<64xi32>
    // expected-note @below {{the write}}
    memref.store %n, %first[%id] : memref<64xi32>
    // expected-error @below {{invocation (1, 0, 0) reads element [0] of 'binding0' while invocation (0, 0, 0) may still be writing it}}
    // expected-note @below {{a barrier here}}
    %x = memref.load %again[%c0] : memref<64xi32>
    %out = "my.buffer"() {binding = 2 : i32} : () -> memref<64xi32>
    memref.store %x, %out[%id] : memref<64xi32>
    gpu.return
  }

  // Two ops with the same attributes give one buffer.
  // expected-error @below {{needs 5 storage buffers, but 'vulkan1.1' allows 4}}
  gpu.func @bound(%a: memref<1xf32>, %b: memref<1xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = "my.buffer"() {binding = 2 : i32} : () -> memref<1xf32>
    %1 = "my.buffer"() {binding = 2 : i32} : () -> memref<1xf32>
    %2 = "my.buffer"() : () -> memref<1xf32>
    %3 = "my.buffer"() : () -> memref<1xf32>
    gpu.return
  }
}

// -----

// An op that says that it allocates needs no description.
gpu.module @interfaces attributes {gpu_validation.policy = #gpu_validation.policy<allow_ops = ["gpu.alloc"]>} {
  // expected-error @below {{needs 20000 bytes of workgroup memory}}
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-note @below {{20000 bytes are allocated here}}
    %tile = gpu.alloc() : memref<5000xf32, 3>
    gpu.return
  }
}

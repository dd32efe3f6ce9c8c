// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-workgroups -o /dev/null

gpu.module @m {
  gpu.func @fits() kernel attributes {known_block_size = array<i32: 16, 8, 1>} { gpu.return }
  // expected-error @below {{needs 43 x 3 x 1 = 129 invocations, but 'vulkan1.1' allows 128}}
  // expected-note @below {{would fit}}
  gpu.func @past() kernel attributes {known_block_size = array<i32: 43, 3, 1>} { gpu.return }
}

// -----

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"desktop", maxComputeWorkGroupSize = [4294967295, 4294967295, 4294967295]>} {
  // expected-error @below {{65536 x 65536 x 1 = 4294967296 invocations}}
  // expected-note @below {{would fit}}
  gpu.func @wraps32() kernel attributes {known_block_size = array<i32: 65536, 65536, 1>} { gpu.return }
  // expected-error @below {{4194304 x 2097152 x 2097152 = at least 9223372036854775807 invocations}}
  // expected-note @below {{would fit}}
  gpu.func @wraps64() kernel attributes {known_block_size = array<i32: 4194304, 2097152, 2097152>} { gpu.return }
}

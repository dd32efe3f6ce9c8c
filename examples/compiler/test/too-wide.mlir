// RUN: mlir-opt %s "--load-dialect-plugin=%{plugin}" "--load-pass-plugin=%{plugin}" \
// RUN:   --pass-pipeline='builtin.module(gpu-validation-pipeline)' --verify-diagnostics

// RUN: tune %s android16 | FileCheck %s
// CHECK: wide at 512: fail workgroup-dimension workgroup-invocations
// CHECK-NEXT: wide at 256: pass

// RUN: FileCheck %s --check-prefix=BUILT < "%{build}/kernels/scale/manifest.json"
// BUILT: "scale.spv"

gpu.module @kernels attributes {gpu_validation.device = #gpu_validation.device<"android16">} {
  // expected-error @below {{needs 32 x 16 x 1 = 512 invocations, but 'android16' allows 256}}
  // expected-note @below {{would fit}}
  gpu.func @wide() kernel attributes {known_block_size = array<i32: 32, 16, 1>} {
    gpu.return
  }
}

// RUN: mlir-opt %s --load-dialect-plugin=%{plugin} --load-pass-plugin=%{plugin} \
// RUN:   --pass-pipeline='builtin.module(gpu-validation-pipeline)' --verify-diagnostics
// RUN: env LD_PRELOAD=%{plugin} mlir-opt %s --load-dialect-plugin=%{plugin} \
// RUN:   --gpu-validation-pipeline --verify-diagnostics
// RUN: gpu-validation-opt %s --pass-pipeline='builtin.module(gpu.module(gpu-validation-pipeline))' --verify-diagnostics

// The source line is shown, and the op is not dumped.
// RUN: gpu-validation-opt %s --gpu-validation-pipeline=report-only -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='see current operation'
// CHECK: warning: kernel 'k' needs 16 x 16 x 1
// CHECK-NEXT: gpu.func @k
// CHECK: warning: kernel 'k' needs shaderFloat64

gpu.module @m attributes {gpu_validation.device = #gpu_validation.device<"android15">} {
  // expected-error @below {{[workgroup-invocations]}}
  // expected-note @below {{would fit}}
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 16, 16, 1>} {
    // expected-error @below {{[device-feature]}}
    %wide = arith.extf %x : f32 to f64
    gpu.return
  }
}

// RUN: gpu-validation-opt %s | gpu-validation-opt | FileCheck %s
// RUN: gpu-validation-opt %s --emit-bytecode | gpu-validation-opt | FileCheck %s

// CHECK: #gpu_validation.device<"vulkan1.1", maxComputeWorkGroupSize = [256, 256, 64], maxStorageBufferRange = 4294967295,
// CHECK-SAME: shaderFloat16 = true, subgroupSupportedOperations = ["basic", "shuffle"]>
// CHECK-SAME: #gpu_validation.policy<strict_helpers = true, allow_ops = ["my.*"], silence = ["zero-step"]>
module attributes {
    gpu_validation.device = #gpu_validation.device<"vulkan1.1", shaderFloat16 = true,
        maxComputeWorkGroupSize = [256, 256, 64], maxStorageBufferRange = 4294967295,
        subgroupSupportedOperations = ["basic", "shuffle"]>,
    gpu_validation.policy = #gpu_validation.policy<silence = ["zero-step"], allow_ops = ["my.*"], strict_helpers = true>} {
  // CHECK: dispatch @m::@k workgroup_size [8, 8] groups [2] problem_size [16, 8, 1] buffers ["a", "b"]
  gpu_validation.dispatch @m::@k buffers ["a", "b"] groups [2] workgroup_size [8, 8] problem_size [16, 8, 1]
  // CHECK-NEXT: dispatch groups [4]
  gpu_validation.dispatch groups [4]
}

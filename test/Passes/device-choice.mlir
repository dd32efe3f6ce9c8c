// The nearest device attribute, then the nearest target environment, then the
// default; a flag wins over them all, and --set applies to any.
// RUN: expect-exit 1 gpu-validate check %s 2>&1 | FileCheck %s
// RUN: gpu-validate check %s --device=DESKTOP | FileCheck %s --check-prefix=FLAG
// RUN: gpu-validate check %s --set=maxComputeWorkGroupInvocations=1024
// FLAG: 5 kernels on 'desktop': 5 pass

#env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<max_compute_workgroup_invocations = 512>>
gpu.module @bare {
  // CHECK: kernel 'default' {{.*}} 'vulkan1.1' allows 128
  gpu.func @default() kernel attributes {known_block_size = array<i32: 32, 32, 1>} { gpu.return }
}
gpu.module @env attributes {spirv.target_env = #env} {
  // CHECK: kernel 'env' {{.*}} 'spirv.target_env' allows 512
  gpu.func @env() kernel attributes {known_block_size = array<i32: 32, 32, 1>} { gpu.return }
}
gpu.module @target [#env] {
  // CHECK: kernel 'target' {{.*}} 'spirv.target_env' allows 512
  gpu.func @target() kernel attributes {known_block_size = array<i32: 32, 32, 1>} { gpu.return }
}
module attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.4">} {
  gpu.module @inner attributes {spirv.target_env = #env} {
    // CHECK: kernel 'outer' {{.*}} 'vulkan1.4' allows 256
    gpu.func @outer() kernel attributes {known_block_size = array<i32: 32, 32, 1>} { gpu.return }
    // CHECK: kernel 'own' {{.*}} 'webgpu' allows 256
    gpu.func @own() kernel attributes {known_block_size = array<i32: 32, 32, 1>, gpu_validation.device = #gpu_validation.device<"webgpu">} { gpu.return }
  }
}

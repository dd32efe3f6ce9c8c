#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: expect-exit 1 gpu-validate check %t.spv --device=nvidia-rtx5090 2>&1 | FileCheck %s --check-prefix=WIDE --implicit-check-not=zero-step]
// WIDE: 1 kernel
// RUN: expect-exit 1 gpu-validate check %t.spv --device=lavapipe 2>&1 | FileCheck %s --implicit-check-not=zero-step]
// RUN: gpu-validate import %t.spv -o %t.mlir
// RUN: expect-exit 1 gpu-validate check %t.mlir --device=lavapipe 2>&1 | FileCheck %s --implicit-check-not=zero-step]
// RUN: gpu-validate check %t.spv --device=roadmap2022 2>&1 | FileCheck %s --check-prefix=SOME --implicit-check-not=zero-step]
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint n; };

void main() {
  uint parts = gl_SubgroupSize / 16;
  // CHECK-DAG: :[[@LINE+2]]:1: error: at subgroup size 8 of 'lavapipe', invocation (0, 0, 0) divides by zero [zero-step]
  // SOME-DAG: :[[@LINE+1]]:1: warning: at subgroup sizes 4 and 8 of 'roadmap2022', invocation (0, 0, 0) divides by zero [zero-step]
  data[0] = n / parts;
  // CHECK-DAG: :[[@LINE+2]]:1: error: at subgroup size 8 of 'lavapipe', with n = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]
  // SOME-DAG: :[[@LINE+1]]:1: warning: at subgroup sizes 4 and 8 of 'roadmap2022', with n = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]
  for (uint i = gl_SubgroupInvocationID; i < n; i += parts) data[i] = 0;

  if (gl_SubgroupSize >= 16) data[1] = n / parts;
  if (gl_SubgroupInvocationID < parts) data[2] = n / parts;
  data[3] = n / max(parts, 1);
}

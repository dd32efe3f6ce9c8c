#version 450
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate check %t.spv --device=nvidia-rtx5090 --strict
// RUN: expect-exit 1 gpu-validate check %t.spv --device=lavapipe 2>&1 | FileCheck %s --implicit-check-not=zero-step
// RUN: gpu-validate import %t.spv -o %t.mlir
// RUN: expect-exit 1 gpu-validate check %t.mlir --device=lavapipe 2>&1 | FileCheck %s --implicit-check-not=zero-step
// RUN: gpu-validate check %t.spv --device=roadmap2022 2>&1 | FileCheck %s --check-prefix=SOME
// CHECK-DAG: error: this divisor is zero, so the result is undefined at subgroup size 8 of 'lavapipe'{{.*}}[zero-step]
// CHECK-DAG: error: this loop's step is zero, so the loop never ends at subgroup size 8 of 'lavapipe'{{.*}}[zero-step]
// SOME: warning: {{.*}} at subgroup sizes 4 and 8 of 'roadmap2022'
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint n; };

void main() {
  uint parts = gl_SubgroupSize / 16;
  data[0] = n / parts;
  for (uint i = gl_SubgroupInvocationID; i < n; i += parts) data[i] = 0;

  if (gl_SubgroupSize >= 16) data[1] = n / parts;
  if (gl_SubgroupInvocationID < parts) data[2] = n / parts;
  data[3] = n / max(parts, 1);
}

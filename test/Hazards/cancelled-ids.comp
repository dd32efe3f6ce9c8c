#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate check %t.spv --device=lavapipe --spec=0=32 --strict 2>&1 | FileCheck %s --check-prefix=SAME --implicit-check-not=divergent-barrier]
// SAME: 1 pass
// RUN: gpu-validate check %t.spv --device=lavapipe --spec=0=64 2>&1 | FileCheck %s --implicit-check-not=divergent-barrier]
layout(local_size_x_id = 0) in;
layout(push_constant) uniform Push { uint n; };

void main() {
  uint local = gl_LocalInvocationID.x;
  if (gl_GlobalInvocationID.x - local < n) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: warning: with n = 1, invocation (0, 0, 0) waits at this barrier, but invocation (32, 0, 0) does not reach it with the others [divergent-barrier]
  if ((gl_WorkGroupID.x * 4 + local / 8) / 4 < n) barrier();
}

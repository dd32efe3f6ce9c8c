#version 450
// RUN: glslangValidator -V %s -o %t.spv
// RUN: gpu-validate import %t.spv --spec=0=32 | FileCheck %s --check-prefix=SAME --implicit-check-not=fault
// RUN: gpu-validate import %t.spv --spec=0=64 | FileCheck %s --implicit-check-not=fault
// SAME: gpu_validation.shader
layout(local_size_x_id = 0) in;
layout(push_constant) uniform Push { uint n; };

void main() {
  uint local = gl_LocalInvocationID.x;
  if (gl_GlobalInvocationID.x - local < n) barrier();
  // CHECK: fault "divergent-barrier" "likely"
  if ((gl_WorkGroupID.x * 4 + local / 8) / 4 < n) barrier();
}

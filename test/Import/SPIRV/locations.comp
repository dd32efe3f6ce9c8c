#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.lines.spv
// RUN: glslangValidator -V -gV --target-env vulkan1.1 %s -o %t.debug.spv
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: expect-exit 1 gpu-validate check %t.lines.spv 2>&1 | FileCheck %s
// RUN: expect-exit 1 gpu-validate check %t.debug.spv 2>&1 | FileCheck %s
// RUN: gpu-validate import %t.spv | FileCheck %s --check-prefix=NAMES
// NAMES-DAG: loc("tile"(
// NAMES-DAG: loc("sum at 0x{{[0-9a-f]+}}"(
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
shared uint tile[64];

uint sum(uint x) {
  // CHECK: locations.comp:[[@LINE+1]]:1: error: {{.*}}arithmetic{{.*}} [subgroup-feature]
  return subgroupAdd(x);
}

void main() {
  uint t = gl_LocalInvocationIndex;
  // CHECK: locations.comp:[[@LINE+5]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (8, 0, 0) does not
  // CHECK: locations.comp:[[@LINE+3]]:1: note:
  tile[t] = sum(t);
  uint row = t / 8;
  if (row == 0)
    barrier();
}

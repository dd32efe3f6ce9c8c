#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: expect-exit 1 gpu-validate check %t.spv --device=lavapipe 2>&1 | FileCheck %s --implicit-check-not=divergent-barrier]
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 16, local_size_y = 4) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Data { uint data[]; };

uint lane;
// CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (8, 0, 0) does not reach it with the others [divergent-barrier]
void sync() { barrier(); }
void getLane(out uint result) { result = gl_LocalInvocationIndex; }

void main() {
  uint t = gl_LocalInvocationIndex;

  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (15, 3, 0) does not reach it with the others [divergent-barrier]
  if (t < 63) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 3, 0) waits at this barrier, but invocation (0, 0, 0) does not reach it with the others [divergent-barrier]
  if (gl_LocalInvocationID.y == 3) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (10, 0, 0) does not reach it with the others [divergent-barrier]
  if (gl_GlobalInvocationID.x < 10) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: error: with n = 1, invocation (0, 0, 0) waits at this barrier, but invocation (5, 0, 0) does not reach it with the others [divergent-barrier]
  if (n > 0 && t < 5) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (3, 0, 0) waits at this barrier, but invocation (0, 0, 0) does not reach it with the others [divergent-barrier]
  switch (t) { case 3: case 9: barrier(); }

  // Through a variable that a branch sets, a private variable, and calls.
  bool chosen = false;
  if (t < 7) { chosen = true; data[t] = 0; }
  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (7, 0, 0) does not reach it with the others [divergent-barrier]
  if (chosen) barrier();
  getLane(lane);
  if (lane < 8) sync();

  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (4, 2, 0) does not reach it with the others [divergent-barrier]
  for (uint i = t; i < 100; i += 64) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (0, 2, 0) does not reach it with the others [divergent-barrier]
  for (uint s = 64; s > 0; s >>= 1) { if (t < s) barrier(); }

  // CHECK-DAG: :[[@LINE+1]]:1: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
  if (data[t] > 0) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: warning: with n = 1, invocation (0, 0, 0) waits at this barrier, but invocation (1, 0, 0) does not reach it with the others [divergent-barrier]
  if (t < n) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
  if (atomicAdd(data[0], 1) == 0) barrier();
  // CHECK-DAG: :[[@LINE+1]]:1: error: at subgroup size 8 of 'lavapipe', invocation (0, 0, 0) waits at this barrier, but invocation (8, 0, 0) does not reach it with the others [divergent-barrier]
  if (gl_SubgroupID == 0) barrier();
  for (uint i = 0; i < n; ++i) {
    // CHECK-DAG: :[[@LINE+1]]:1: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
    barrier();
    if (data[t] == i) break;
  }
  // The invocations leave this loop at different counts.
  uint count = 0;
  while (data[count] > t) ++count;
  // CHECK-DAG: :[[@LINE+1]]:1: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
  if (count > 3) barrier();
  // A global id may pass a bound within a workgroup.
  // CHECK-DAG: :[[@LINE+1]]:1: warning: with 7 workgroups along x, invocation (0, 0, 0) of workgroup (6, 0, 0) waits at this barrier, but invocation (4, 0, 0) of workgroup (6, 0, 0) does not reach it with the others [divergent-barrier]
  if (gl_GlobalInvocationID.x < 100) barrier();

  if (t >= 48) return;
  // CHECK-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) waits at this barrier, but invocation (0, 3, 0) does not reach it with the others [divergent-barrier]
  barrier();
}

#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate import %t.spv | FileCheck %s --implicit-check-not=fault
// The optimizer leaves the same verdicts.
// RUN: spirv-opt -O %t.spv -o %t.opt.spv
// RUN: gpu-validate import %t.opt.spv | FileCheck %s --implicit-check-not=fault
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 16, local_size_y = 4) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Data { uint data[]; };

uint lane;
void sync() { barrier(); }
void getLane(out uint result) { result = gl_LocalInvocationIndex; }

void main() {
  uint t = gl_LocalInvocationIndex;

  // CHECK: fault "divergent-barrier" "certain" "only 63 of the workgroup's 64 invocations
  if (t < 63) barrier();
  // CHECK: fault {{.*}} "certain" "only 16 of
  if (gl_LocalInvocationID.y == 3) barrier();
  // CHECK: fault {{.*}} "certain" "only 40 of
  if (gl_GlobalInvocationID.x < 10) barrier();
  // CHECK: fault {{.*}} "certain" "only 5 of
  if (n > 0 && t < 5) barrier();
  // CHECK: fault {{.*}} "certain" "only 2 of
  switch (t) { case 3: case 9: barrier(); }

  // Through a variable that a branch sets, a private variable, and calls.
  // CHECK: fault {{.*}} "certain" "only 7 of
  bool chosen = false;
  if (t < 7) { chosen = true; data[t] = 0; }
  if (chosen) barrier();
  // CHECK: fault {{.*}} "certain" "only 8 of
  getLane(lane);
  if (lane < 8) sync();

  // CHECK: fault {{.*}} "certain" "the workgroup's invocations reach this barrier between 1 and 2 times
  for (uint i = t; i < 100; i += 64) barrier();
  // CHECK: fault {{.*}} "certain" "the workgroup's invocations reach this barrier between 1 and 7 times
  for (uint s = 64; s > 0; s >>= 1) { if (t < s) barrier(); }

  // CHECK-COUNT-7: fault "divergent-barrier" "likely" "whether an invocation reaches
  if (data[t] > 0) barrier();
  if (t < n) barrier();
  if (atomicAdd(data[0], 1) == 0) barrier();
  if (gl_SubgroupID == 0) barrier();
  for (uint i = 0; i < n; ++i) {
    barrier();
    if (data[t] == i) break;
  }
  // The invocations leave this loop at different counts.
  uint count = 0;
  while (data[count] != t) ++count;
  if (count > 3) barrier();
  // A global id may pass a bound within a workgroup.
  if (gl_GlobalInvocationID.x < 100) barrier();

  // CHECK: fault {{.*}} "certain" "only 48 of
  if (t >= 48) return;
  barrier();
}

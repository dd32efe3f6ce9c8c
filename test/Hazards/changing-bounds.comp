#version 450
// A loop whose step is zero may still end if its bound changes.
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: not gpu-validate check %t.spv --spec=STEP=0 --groups=1 2>&1 | FileCheck %s --implicit-check-not=zero-step]
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint STEP = 1;
layout(binding = 0) buffer Left { uint left; };
layout(binding = 1) readonly buffer Fixed { uint count; };
layout(binding = 2) buffer Data { uint data[]; };
shared uint bound;

void main() {
  bound = left;
  for (uint i = 0; i < left; i += STEP) left--;
  for (uint i = 0; i < left; i += STEP) atomicAdd(left, -1);
  for (uint i = 0; i < bound; i += STEP) bound /= 2;
  // CHECK: :[[@LINE+1]]:1: error: with count = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]
  for (uint i = 0; i < count; i += STEP) data[i] = 0;
}

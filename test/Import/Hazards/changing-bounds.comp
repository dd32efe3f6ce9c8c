#version 450
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate import %t.spv --spec=STEP=0 | FileCheck %s --implicit-check-not=fault
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint STEP = 1;
layout(binding = 0) buffer Left { uint left; };
layout(binding = 1) buffer Data { uint data[]; };
shared uint bound;

void main() {
  // CHECK-COUNT-3: fault "zero-step" "likely"
  for (uint i = 0; i < left; i += STEP) left--;
  for (uint i = 0; i < left; i += STEP) atomicAdd(left, -1);
  for (uint i = 0; i < bound; i += STEP) bound /= 2;
  // CHECK: fault "zero-step" "certain"
  for (uint i = 0; i < left; i += STEP) data[i] = 0;
}

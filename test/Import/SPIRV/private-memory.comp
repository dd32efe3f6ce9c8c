#version 450
// RUN: glslangValidator -V %s -o %t.spv
// RUN: gpu-validate import %t.spv --spec=0=2048 | FileCheck %s --implicit-check-not=private_variable
// CHECK: private_variable "stack" bytes 8192
// CHECK: private_variable "own" bytes 8192 in "pick"
// CHECK: private_variable "own" bytes 16 in "pick (%{{[0-9]+}})"

// RUN: gpu-validate check %t.spv --device=webgpu --spec=0=2048 --strict
// RUN: expect-exit 1 gpu-validate check %t.spv --device=webgpu --spec=0=2049 2>&1 | FileCheck %s --check-prefix=PAST
// PAST: error: kernel 'main' needs 8196 bytes of private memory at module scope, but 'webgpu' guarantees only 8192 [private-memory]
// PAST: note: 8196 bytes are allocated here for 'stack'

// RUN: gpu-validate check %t.spv --device=webgpu 2>&1 | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: warning: kernel 'main' needs 16384 bytes of private memory at module scope, but 'webgpu' guarantees only 8192; this rests on the default of DEPTH (id 0), which --spec can set

layout(local_size_x = 1) in;
layout(constant_id = 0) const uint DEPTH = 4096;
layout(binding = 0) buffer Data { uint data[]; };

uint stack[DEPTH];
// Neither a table nor what the entry point leaves unused counts.
const uint table[4] = {2, 3, 5, 7};
uint unused[4096];

uint pick(uint i) {
  uint own[2048];
  own[i & 2047] = i;
  return own[i & 2047];
}

uint pick(int i) {
  uint own[4];
  own[i & 3] = i;
  return own[i & 3];
}

void main() {
  uint i = data[0];
  stack[0] = table[i & 3];
  data[0] = pick(int(i)) + pick(i) + stack[0];
}

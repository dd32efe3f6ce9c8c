#version 450
// An optimizer leaves only an OpUndef of a variable that was never written.
// RUN: glslangValidator -V %s -o %t.spv && spirv-opt -O %t.spv -o %t.spv
// RUN: expect-exit 1 gpu-validate check %t.spv 2>&1 | FileCheck %s
// CHECK: error: invocation (0, 0, 0) uses a value from a private variable that nothing has written [uninitialized-read]
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  float sum;
  for (uint i = 0; i < 4; ++i) sum += data[4 * gl_GlobalInvocationID.x + i];
  data[4 * gl_GlobalInvocationID.x] = sum;
}

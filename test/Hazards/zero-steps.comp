#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: expect-exit 1 gpu-validate check %t.spv --spec=0=15 --spec=1=0 --spec=2=false 2>&1 | FileCheck %s --check-prefix=ZERO --implicit-check-not=zero-step]
// RUN: expect-exit 1 gpu-validate check %t.spv --spec=0=16 --spec=1=1 --spec=2=true 2>&1 | FileCheck %s --check-prefix=FINE --implicit-check-not=zero-step]
// FINE: 1 kernel
// RUN: gpu-validate check %t.spv --spec=1=1 --spec=2=true 2>&1 | FileCheck %s --check-prefix=UNSET --implicit-check-not=zero-step]
// RUN: gpu-validate check %t.spv --spec=0=16 --spec=2=true 2>&1 | FileCheck %s --check-prefix=RESTS --implicit-check-not=zero-step]
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint PARTS = 4;
layout(constant_id = 2) const bool SPLIT = true;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Data { uint data[]; };

// ZERO-DAG: :[[@LINE+2]]:1: error: invocation (0, 0, 0) divides by zero [zero-step]
// UNSET-DAG: :[[@LINE+1]]:1: warning: invocation (0, 0, 0) divides by zero; this rests on the default of id 0 [zero-step]
const uint STEP = gl_WorkGroupSize.x / 16;
const uint GUARDED = PARTS == 0 ? 1 : 64 / PARTS;

// ZERO-DAG: :[[@LINE+2]]:1: error: invocation (0, 0, 0) divides by zero [zero-step]
// RESTS-DAG: :[[@LINE+1]]:1: remark: no loop step or divisor is zero with the default of PARTS (id 1); check other values with --spec [specialization-default]
uint share(uint total, uint parts) { return total / parts; }

// UNSET-DAG: :[[@LINE+1]]:11: remark: kernel 'main' has a workgroup size of 1 x 1 x 1 with the default of id 0; check other values with --spec [specialization-default]
void main() {
  uint t = gl_LocalInvocationID.x;

  data[0] = share(n, PARTS);
  data[1] = (uvec2(t, n) % uvec2(3, STEP)).y;

  // None of these divides by zero.
  data[2] = share(n, GUARDED);
  if (PARTS != 0) data[3] = n / PARTS;
  if (SPLIT) data[4] = n / PARTS;
  for (uint i = t; i < PARTS; ++i) data[i] = n % PARTS;
  data[5] = PARTS > 0 ? n / PARTS : n;
  data[6] = n / max(PARTS, 1);
  data[7] = t / n;

  // ZERO-DAG: :[[@LINE+1]]:1: error: invocation (0, 0, 0) divides by zero [zero-step]
  data[8] = 64 / PARTS;

  // A sum that does not grow is no loop counter.
  uint offset = 0;
  for (uint i = 0; i < n; ++i) { offset += STEP; data[offset] = i; }

  // ZERO-DAG: :[[@LINE+2]]:1: error: with n = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]
  // UNSET-DAG: :[[@LINE+1]]:1: warning: with n = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero; this rests on the default of id 0 [zero-step]
  for (uint i = t; i < n; i += STEP) data[i] = 0;
  uint size = gl_WorkGroupSize.x;
  uint stride = size / 16;
  // ZERO-DAG: :[[@LINE+2]]:1: error: with n = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero [zero-step]
  // UNSET-DAG: :[[@LINE+1]]:1: warning: with n = 1, invocation (0, 0, 0) never leaves this loop, whose step is zero; this rests on the default of id 0 [zero-step]
  for (uint i = n; i > 0; i -= stride) data[i] = 1;
  // UNSET-DAG: :[[@LINE+1]]:1: warning: this loop's step is zero, so its counter never advances [zero-step]
  for (uint i = t, j = 0; i < n; i += STEP) { if (++j > data[i]) break; }
}

#version 450
// RUN: glslangValidator -V -g --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate import %t.spv --spec=0=15 --spec=1=0 --spec=2=false | FileCheck %s --check-prefix=ZERO --implicit-check-not=fault
// RUN: gpu-validate import %t.spv --spec=0=16 --spec=1=1 --spec=2=true | FileCheck %s --check-prefix=FINE --implicit-check-not=fault
// RUN: gpu-validate import %t.spv --spec=1=1 --spec=2=true | FileCheck %s --check-prefix=UNSET
// RUN: gpu-validate import %t.spv --spec=0=16 --spec=2=true | FileCheck %s --check-prefix=RESTS --implicit-check-not=fault
// FINE: gpu_validation.shader @main
// UNSET: fault "zero-step" "undecided" "this loop's step is zero with the default of id 0, so the loop never ends; give the host's values with --spec"
// RESTS: fault "specialization-default" "remark" "no loop step or divisor is zero with the default of PARTS (id 1);
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint PARTS = 4;
layout(constant_id = 2) const bool SPLIT = true;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Data { uint data[]; };

const uint STEP = gl_WorkGroupSize.x / 16;
const uint GUARDED = PARTS == 0 ? 1 : 64 / PARTS;

uint share(uint total, uint parts) { return total / parts; }

void main() {
  uint t = gl_LocalInvocationID.x;

  // ZERO: fault "zero-step" "certain" "this divisor is zero, so the result is undefined"
  data[0] = share(n, PARTS);
  // ZERO: fault "zero-step" "certain" "this divisor is zero
  data[1] = (uvec2(t, n) % uvec2(3, STEP)).y;

  // None of these divides by zero.
  data[2] = share(n, GUARDED);
  if (PARTS != 0) data[3] = n / PARTS;
  if (SPLIT) data[4] = n / PARTS;
  for (uint i = t; i < PARTS; ++i) data[i] = n % PARTS;
  data[5] = PARTS > 0 ? n / PARTS : n;
  data[6] = n / max(PARTS, 1);
  data[7] = t / n;

  // A sum that does not grow is no loop counter.
  uint offset = 0;
  for (uint i = 0; i < n; ++i) { offset += STEP; data[offset] = i; }

  // ZERO: fault "zero-step" "certain" "this loop's step is zero, so the loop never ends"
  // ZERO-NEXT: clue "this constant is zero after specialization"
  for (uint i = t; i < n; i += STEP) data[i] = 0;
  // ZERO: fault "zero-step" "certain" "this loop's step is zero
  // ZERO-NEXT: clue "this 'OpUDiv' gives zero"
  uint size = gl_WorkGroupSize.x;
  uint stride = size / 16;
  for (uint i = n; i > 0; i -= stride) data[i] = 1;
  // ZERO: fault "zero-step" "likely" "this loop's step is zero, so its counter never advances"
  for (uint i = t, j = 0; i < n; i += STEP) { if (++j > data[i]) break; }

  // ZERO: fault "zero-step" "certain" "a divisor in a specialization constant is zero
  data[8] = 64 / PARTS;
}

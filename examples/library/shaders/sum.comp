// Adds up the values of each workgroup. HALF keeps the partial sums as f16.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "number.glsl"

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Totals { float totals[]; };
shared Number partial[gl_WorkGroupSize.x];

void main() {
  uint lane = gl_LocalInvocationID.x;
  partial[lane] = Number(values[gl_GlobalInvocationID.x]);
  for (uint stride = gl_WorkGroupSize.x >> 1; stride != 0; stride >>= 1) {
    barrier();
    if (lane < stride)
      partial[lane] += partial[lane + stride];
  }
  if (lane == 0)
    totals[gl_WorkGroupID.x] = float(partial[0]);
}

// Counts the samples of each workgroup in its own memory, then adds them up.
#version 450

layout(local_size_x = 64) in;
layout(push_constant) uniform Parameters { uint bins; };
layout(binding = 0) readonly buffer Samples { uint samples[]; };
layout(binding = 1) buffer Counts { uint counts[]; };
shared uint own[256];

void main() {
  uint lane = gl_LocalInvocationID.x;
  for (uint bin = lane; bin < 256; bin += 64)
    own[bin] = 0;
  barrier();
  atomicAdd(own[min(samples[gl_GlobalInvocationID.x], bins - 1)], 1);
  barrier();
  for (uint bin = lane; bin < bins; bin += 64)
    atomicAdd(counts[bin], own[bin]);
}

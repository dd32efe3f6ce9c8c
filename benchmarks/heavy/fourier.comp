// Stockham's fast Fourier transform, of BATCH signals in each workgroup. Dispatch (signals / BATCH, 1, 1), rounded up.
#version 450

layout(local_size_x_id = 0) in;               // 64 or 128
layout(constant_id = 1) const uint SHARE = 8; // 4 or 8: the samples of each invocation
layout(constant_id = 2) const uint BATCH = 1; // 1 or 2

const uint THREADS = gl_WorkGroupSize.x;
const uint LENGTH = THREADS * SHARE;

layout(binding = 0) readonly buffer Samples { vec2 samples[]; };
layout(binding = 1) writeonly buffer Spectra { vec2 spectra[]; };
layout(push_constant) uniform Shape { uint signals; float direction; };

shared vec2 work[LENGTH];

vec2 turn(vec2 value, float angle) {
  return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * value;
}

// Joins the transforms of length `span` in pairs.
void join(uint span) {
  vec2 even[SHARE / 2], odd[SHARE / 2];
  for (uint n = 0; n < SHARE / 2; n++) {
    uint pair = n * THREADS + gl_LocalInvocationIndex;
    even[n] = work[pair];
    odd[n] = turn(work[pair + LENGTH / 2], direction * 3.14159265 * float(pair % span) / float(span));
  }
  barrier();
  for (uint n = 0; n < SHARE / 2; n++) {
    uint pair = n * THREADS + gl_LocalInvocationIndex;
    uint at = pair / span * 2 * span + pair % span;
    work[at] = even[n] + odd[n];
    work[at + span] = even[n] - odd[n];
  }
  barrier();
}

void main() {
  for (uint turnOfBatch = 0; turnOfBatch < BATCH; turnOfBatch++) {
    uint signal = gl_WorkGroupID.x * BATCH + turnOfBatch;
    if (signal >= signals)
      return;
    for (uint at = gl_LocalInvocationIndex; at < LENGTH; at += THREADS)
      work[at] = samples[signal * LENGTH + at];
    barrier();
    for (uint span = 1; span < LENGTH; span *= 2)
      join(span);
    for (uint at = gl_LocalInvocationIndex; at < LENGTH; at += THREADS)
      spectra[signal * LENGTH + at] = work[at];
  }
}

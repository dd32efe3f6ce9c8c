#version 450
// None of these barriers is divergent, with or without optimization.
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: spirv-opt -O %t.spv -o %t.opt.spv
// Its races are beside the point here.
// DEFINE: %{flags} = --device=lavapipe --silence=data-race --silence=uninitialized-read --strict
// RUN: gpu-validate check %t.spv %{flags}
// RUN: gpu-validate check %t.opt.spv %{flags}
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Data { uint data[]; };
shared uint flag;

struct Job { uint lane; uint count; };
uint rounds;

uint twice(uint x) { return 2 * x; }
void advance(inout uint x) { x += n; }
void syncIf(bool wanted) { if (wanted) barrier(); }
uint fetch(uint i) {
  if (i >= n) return 0;
  return data[i];
}

void main() {
  uint t = gl_LocalInvocationID.x;
  uvec3 id = gl_GlobalInvocationID;

  // Values that the whole workgroup shares.
  if (n > 3) barrier();
  if (gl_WorkGroupID.x == 0) barrier();
  if (data[gl_WorkGroupID.x] > 0) barrier();
  if (flag != 0) barrier();
  for (uint s = gl_SubgroupSize; s < n; s *= 2) barrier();

  // Ids that cannot tell the invocations apart.
  if (t < 64) barrier();
  if (t >= 64) barrier();
  if (t / 64 < n) barrier();
  if (id.y < n) barrier();
  if (id.x < 128) barrier();
  if (id.x <= 127) barrier();
  if (id.x < n * 64) barrier();
  if ((id.x >> 6) == n) barrier();
  if (t < 32) { if (t >= 32) barrier(); }
  for (uint i = t; i < 256; i += 64) barrier();
  for (uint i = n + t; i < 4 * n + t; i += n) barrier();

  // The invocations meet again before the barrier.
  for (uint s = 32; s > 0; s >>= 1) {
    if (t < s) data[t] += data[t + s];
    barrier();
  }
  for (uint i = 0; i < n; ++i) {
    barrier();
    if (data[t] == 0) continue;
    data[t] = i;
  }
  for (uint i = 0; i < t; ++i) { if (data[i] == 0) break; }
  switch (t) { case 0: data[0] = 1; break; default: data[t] = 2; }
  data[t] = fetch(t);
  barrier();

  // A variable that once held an id, and parts beside one that does.
  uint reused = t;
  data[reused] = 0;
  reused = n;
  if (reused > 1) barrier();
  Job job = Job(t, n);
  uint pair[2] = uint[](t, n);
  if (job.count > pair[1]) barrier();

  // Each call is judged with its own arguments.
  data[twice(t)] = 0;
  if (twice(n) > 1) barrier();
  rounds = 0;
  advance(rounds);
  syncIf(rounds > 1);

  if (gl_WorkGroupID.x >= n) return;
  barrier();
}

override lanes = 64u;
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> count: u32;
@compute @workgroup_size(lanes) fn sum(@builtin(local_invocation_index) id: u32) {
  if (id < count) { words[id] += 1u; }
}

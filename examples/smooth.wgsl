// Smooths a ring of 64 values, as often as the host asks. It lacks a barrier, to
// show what a race looks like.
@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> ring: array<f32, 64>;
var<workgroup> tile: array<f32, 64>;

@compute @workgroup_size(64)
fn smoothen(@builtin(local_invocation_index) id: u32) {
  var value = ring[id];
  for (var turn = 0u; turn < rounds; turn++) {
    tile[id] = value;
    workgroupBarrier();
    value = 0.5 * (value + tile[(id + 1) % 64]);
  }
  ring[id] = value;
}

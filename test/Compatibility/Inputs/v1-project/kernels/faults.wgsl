var<workgroup> tile: array<u32, 64>;
var<workgroup> large: array<u32, 16384>;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64) fn stage(@builtin(local_invocation_index) id: u32) {
  large[id] = id;
}
@compute @workgroup_size(64) fn rotate(@builtin(local_invocation_index) id: u32, @builtin(global_invocation_id) at: vec3u) {
  tile[id] = id;
  out[at.x] = tile[(id + 1u) % 64u];
}
@compute @workgroup_size(32, 32) fn wide() {}

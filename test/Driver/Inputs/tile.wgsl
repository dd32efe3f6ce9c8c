// Größe: 16 x 16.
var<workgroup> tile: array<f32, 8192>;

@compute @workgroup_size(16, 16)
fn main(@builtin(local_invocation_index) i: u32) { tile[i] = 1.0; }

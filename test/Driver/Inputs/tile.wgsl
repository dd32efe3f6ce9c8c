// Größe: 16 x 16.
var<workgroup> tile: array<f32, 8192>;

@compute @workgroup_size(16, 16)
fn main() { tile[0] = 1.0; }

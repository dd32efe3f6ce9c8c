// Multiplies each value by a factor.
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
@group(0) @binding(1) var<uniform> factor: f32;

@compute @workgroup_size(256)
fn scale(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&values) {
    values[id.x] *= factor;
  }
}

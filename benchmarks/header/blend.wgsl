// Blends two pitched images through a table of weights.
struct Params { width: u32, height: u32, leftPitch: u32, rightPitch: u32, outPitch: u32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> left: array<f32>;
@group(0) @binding(2) var<storage> right: array<f32>;
@group(0) @binding(3) var<storage> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < params.width && id.y < params.height) {
    out[id.y * params.outPitch + id.x] =
        mix(left[id.y * params.leftPitch + id.x], right[id.y * params.rightPitch + id.x], weights[id.x]);
  }
}

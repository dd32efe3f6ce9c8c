struct Params { entries: u32, shift: i32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> table: array<u32, 256>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32, @builtin(global_invocation_id) global: vec3u) {
  for (var i = id; i < params.entries; i += 64) { table[i] = i * i; }
  workgroupBarrier();
  out[global.x] = table[id] + u32(params.shift);
}

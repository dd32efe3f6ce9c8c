@group(0) @binding(0) var<storage, read_write> data: array<u32, 64>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
  tile[data[id]] = id;
  workgroupBarrier();
  data[id] = tile[id];
}

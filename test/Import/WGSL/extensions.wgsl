// RUN: gpu-validate import %s | sed 's/ loc(.*//' | FileCheck %s --implicit-check-not='fault "'
// RUN: gpu-validate check %s --device=webgpu --spec=BYTES=16384 --strict
// RUN: expect-exit 1 gpu-validate check %s --device=webgpu --spec=BYTES=16388 2>&1 | FileCheck %s --check-prefix=OVER
// OVER: error: {{.*}}[workgroup-memory]
requires buffer_view, fragment_depth, immediate_address_space, swizzle_assignment;

override BYTES = 16384u;
struct Header { count: u32, items: array<vec2f> }
// CHECK: workgroup_variable "tile" packed 16384 std430 16384 unless ["BYTES"]
var<workgroup> tile: buffer<BYTES>;
// CHECK-NEXT: push_constants 4
var<immediate> start: u32;
// CHECK-NEXT: binding "raw" "storage_buffer" at 0, 0 count 1 bytes 0
@group(0) @binding(0) var<storage, read_write> raw: buffer;
// CHECK-NEXT: binding "table" "uniform_buffer" at 0, 1 count 1 bytes 256
@group(0) @binding(1) var<uniform> table: buffer<256>;

fn measure(any: ptr<uniform, buffer>) -> u32 { return bufferLength(any); }

// CHECK-NEXT: "item" bytes 8 in "main"
// CHECK-NEXT: "word" bytes 16 in "main"
@compute @workgroup_size(1) fn main() {
  var item = bufferView<Header>(&raw, start).items[measure(&table)];
  var word = bufferArrayView<array<vec4u>>(&tile, 16, 64)[1];
}

// CHECK: shader @depth "fragment"
@fragment fn depth() -> @builtin(frag_depth, less) f32 { return 0.5; }

// RUN: gpu-validate import %s | FileCheck %s
enable f16;

struct Mixed { a: f32, b: vec3f, c: f32, d: vec2<u32>, }
struct Spaced { @size(20) a: u32, @align(ALIGN) b: bool };
const ALIGN = 32;

// CHECK: workgroup_variable "counter" packed 4 std430 4 align 4
var<workgroup> counter: atomic<u32>;
// CHECK-NEXT: workgroup_variable "points" packed 120 std430 160 align 16
var<workgroup> points: array<vec3<f32>,10>;
// CHECK-NEXT: workgroup_variable "halves" packed 18 std430 24 align 8
var<workgroup> halves: mat3x3h;
// CHECK: workgroup_variable "mixed" packed 168 std430 288 align 16
var<workgroup> mixed: array<array<Mixed, 2>, (12 >> 2)>;
// CHECK-NEXT: workgroup_variable "spaced" packed 8 std430 64 align 32
var<workgroup> spaced: Spaced;
// CHECK-NEXT: workgroup_variable "huge" packed 9223372036854775807 std430 9223372036854775807
var<workgroup> huge: array<array<array<mat4x4<f32>, 1 << 30>, 1 << 30>, 1 << 30>;
// CHECK-NEXT: push_constants 48
var<immediate> pushed: Mixed;

struct Header { count: u32, items: array<vec4f> }
// CHECK-NEXT: binding "list" "storage_buffer" at 1, 32 count 1 bytes 16
@binding(ALIGN) @group(1) var<storage, read_write> list: Header;
// CHECK-NEXT: binding "params" "uniform_buffer" at 0, 0 count 1 bytes 48
@group(0) @binding(0) var<uniform> params: Mixed;
// CHECK-NEXT: binding "image" "storage_image" at 0, 1
@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
// CHECK-NEXT: binding "textures" "sampled_image" at 0, 2 count 5
@group(0) @binding(2) var textures: binding_array<texture_2d<f32>, 5>;
// CHECK-NEXT: binding "nearest" "sampler" at 0, 3
@group(0) @binding(3) var nearest: sampler;
// CHECK-NEXT: binding "video" "external_texture" at 0, 4
@group(0) @binding(4) var video: texture_external;

@compute @workgroup_size(1) fn main() {
  _ = &counter; _ = &points; _ = &halves; _ = &mixed; _ = &spaced; _ = &huge;
  _ = &list; _ = params; _ = image; _ = textures[0]; _ = nearest; _ = video; _ = pushed;
}

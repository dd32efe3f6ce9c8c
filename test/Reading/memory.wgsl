// RUN: gpu-validate check --print-program %s | FileCheck %s --match-full-lines
struct Item { position: vec3f, count: u32 }
struct List { total: atomic<u32>, items: array<Item> }
struct Setup { scale: f32, size: vec2u, steps: array<vec4i, 2> }
@group(0) @binding(0) var<storage, read_write> list: List;
@group(0) @binding(1) var<uniform> setup: Setup;
@group(0) @binding(2) var<storage, read_write> raw: buffer;
@group(0) @binding(3) var fixed: texture_2d<u32>;
@group(0) @binding(4) var changing: texture_storage_2d<r32uint, read_write>;
var<immediate> first: u32;
override ROWS = 4;
var<workgroup> tile: array<mat2x3f, ROWS>;
var<workgroup> flag: bool;

@compute @workgroup_size(8) fn parts(@builtin(local_invocation_id) id: vec3u) {
  let item = &list.items[id.x + first];
  *item = list.items[arrayLength(&list.items) - 1];
  item.position.y = setup.scale;
  tile[setup.size.y][1][setup.steps[id.x].z] = 1;
  item.count = atomicCompareExchangeWeak(&list.total, 3, 4).old_value;
}

@compute @workgroup_size(8) fn barriers() {
  workgroupBarrier();
  storageBarrier();
  textureBarrier();
  atomicStore(&list.total, u32(workgroupUniformLoad(&flag)));
}

@compute @workgroup_size(8) fn views(@builtin(local_invocation_id) id: vec3u) {
  *bufferView<vec2u>(&raw, 13) = vec2(bufferLength(&raw));
  bufferArrayView<array<u32>>(&raw, first, 64)[id.x] = 0;
}

@compute @workgroup_size(8) fn textures() {
  textureStore(changing, textureLoad(fixed, vec2(0), 0).xy, vec4(textureLoad(changing, vec2(0)).x));
}

// CHECK-LABEL: kernel 'parts'
// CHECK-NEXT: buffer @list, host(list) bytes, binding 0:0
// CHECK-NEXT: constant @setup, 48 bytes, binding 0:1
// CHECK-NEXT: constant @first, 4 bytes
// CHECK-NEXT: workgroup @tile, 128 bytes, zeroed
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = add local.x, host(first)
// CHECK-NEXT:   %2 = max_u host(list), 16
// CHECK-NEXT:   %3 = sub %2, 16
// CHECK-NEXT:   %4 = div_u %3, 16
// CHECK-NEXT:   %5 = sub %4, 1
// CHECK-NEXT:   %6 = read @list[unsigned %5 by 16] + 16, 3 x 4 bytes
// CHECK-NEXT:   %7 = part %6, 0
// CHECK-NEXT:   %8 = part %6, 1
// CHECK-NEXT:   %9 = part %6, 2
// CHECK-NEXT:   %10 = read @list[unsigned %5 by 16] + 28, as list.items.count
// CHECK-NEXT:   %11 = part %10, 0
// CHECK-NEXT:   write @list[unsigned %1 by 16] + 16, 4 x 4 bytes (%7, %8, %9, %11)
// CHECK-NEXT:   %12 = read @setup
// CHECK-NEXT:   %13 = part %12, 0
// CHECK-NEXT:   write @list[unsigned %1 by 16] + 20, in a vector of 12 bytes (%13)
// CHECK-NEXT:   %14 = read @setup[unsigned local.x of 2 by 16] + 24
// CHECK-NEXT:   %15 = part %14, 0
// CHECK-NEXT:   write @tile[unsigned host(size.y) of default(ROWS = 4) by 32][1 of 2 by 16][%15 of 3 by 4], in a vector of 12 bytes (1065353216)
// CHECK-NEXT:   %16 = atomic_compare_exchange.weak @list, as list.total, scope device (4, 3)
// CHECK-NEXT:   %17 = part %16, 0
// CHECK-NEXT:   write @list[unsigned %1 by 16] + 28 (%17)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'barriers'
// CHECK-NEXT: buffer @list, host(list) bytes, binding 0:0
// CHECK-NEXT: workgroup @flag, 4 bytes, zeroed
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   barrier.workgroup, orders workgroup
// CHECK-NEXT:   barrier.workgroup, orders buffers
// CHECK-NEXT:   barrier.workgroup, orders images
// CHECK-NEXT:   barrier.workgroup, orders workgroup
// CHECK-NEXT:   %1 = read @flag
// CHECK-NEXT:   %2 = part %1, 0 : i1
// CHECK-NEXT:   barrier.workgroup, orders workgroup
// CHECK-NEXT:   %3 = extend_u %2
// CHECK-NEXT:   atomic_write @list, scope device (%3)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'views'
// CHECK-NEXT: buffer @raw, host(raw) bytes, binding 0:2
// CHECK-NEXT: constant @first, 4 bytes
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   write @raw[unsigned 1 by 8], 2 x 4 bytes (host(raw), host(raw))
// CHECK-NEXT:   %1 = div_u host(first), 4
// CHECK-NEXT:   write @raw[unsigned %1 by 4][unsigned local.x of 16 by 4] (0)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'textures'
// CHECK-NEXT: image @changing, robust
// CHECK-NEXT: image @fixed, robust
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = read @fixed[0 of host(fixed.height) by 33554432][0 of host(fixed.width) by 32], 4 x 4 bytes
// CHECK-NEXT:   %2 = part %1, 0
// CHECK-NEXT:   %3 = part %1, 1
// CHECK-NEXT:   %4 = opaque.{{-?[0-9]+}} %2
// CHECK-NEXT:   %5 = opaque.{{-?[0-9]+}} %3
// CHECK-NEXT:   %6 = read @changing[0 of host(changing.height) by 33554432][0 of host(changing.width) by 32], 4 x 4 bytes
// CHECK-NEXT:   %7 = part %6, 0
// CHECK-NEXT:   %8 = opaque.{{-?[0-9]+}} %7
// CHECK-NEXT:   write @changing[%5 of host(changing.height) by 33554432][%4 of host(changing.width) by 32], 4 x 4 bytes (%8, %8, %8, %8)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

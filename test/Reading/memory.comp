// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s --match-full-lines
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_null_initializer : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 8) in;

struct Item { vec3 position; uint count; };
layout(buffer_reference) buffer Far { uint word; };
layout(binding = 0) coherent restrict buffer Items { uint total; Item items[]; } list;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) restrict buffer Many { uint words[4]; } many[3];
layout(binding = 2, row_major) uniform Setup { mat2 turn; int steps[2]; Far far; } setup;
layout(binding = 3, r32ui) uniform readonly uimage2D source;
layout(binding = 4, r32ui) uniform uimage2D target;
shared uint counter = {};
shared float big[2][300];

void main() {
  uint t = gl_LocalInvocationID.x;
  list.items[t] = list.items[t + 1];
  many[t].words[setup.steps[1]] = words[1];
  list.items[0].position.xy = setup.turn[1];
  list.total = atomicCompSwap(counter, 3, setup.far.word);
  big[0] = big[1];
  memoryBarrierBuffer();
  subgroupBarrier();
  imageStore(target, ivec2(0), uvec4(imageLoad(source, ivec2(t)).x + imageLoad(target, ivec2(t)).x));
}

// CHECK: kernel 'main'
// CHECK-NEXT: buffer @list, host(list) bytes, binding 0:0, may alias, also @words
// CHECK-NEXT: buffer @many, binding 0:1, descriptors
// CHECK-NEXT: constant @setup, 72 bytes, binding 0:2, may alias
// CHECK-NEXT: workgroup @counter, 4 bytes, zeroed
// CHECK-NEXT: workgroup @big, 2400 bytes
// CHECK-NEXT: image @target, binding 0:4, may alias
// CHECK-NEXT: image @source, binding 0:3, may alias
// CHECK-NEXT: private @t, 4 bytes
// CHECK-NEXT: buffer @far, host(far) bytes, at host(far), may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = add local.x, 1
// CHECK-NEXT:   %2 = read @list[unsigned %1 by 16] + 16, 3 x 4 bytes
// CHECK-NEXT:   %3 = part %2, 0
// CHECK-NEXT:   %4 = part %2, 1
// CHECK-NEXT:   %5 = part %2, 2
// CHECK-NEXT:   %6 = read @list[unsigned %1 by 16] + 28, as list.items.count
// CHECK-NEXT:   %7 = part %6, 0
// CHECK-NEXT:   write @list[unsigned local.x by 16] + 16, 4 x 4 bytes (%3, %4, %5, %7)
// CHECK-NEXT:   %8 = read @words[1 by 4], as words, not coherent
// CHECK-NEXT:   %9 = part %8, 0
// CHECK-NEXT:   write @many[unsigned local.x of 3 by 1099511627776][host(steps[1]) of 4 by 4], not coherent (%9)
// CHECK-NEXT:   %10 = read @setup[1 of 2 by 4]
// CHECK-NEXT:   %11 = part %10, 0
// CHECK-NEXT:   %12 = read @setup[1 of 2 by 4] + 16
// CHECK-NEXT:   %13 = part %12, 0
// CHECK-NEXT:   write @list[0 by 16] + 16 (%11)
// CHECK-NEXT:   write @list[0 by 16] + 20 (%13)
// CHECK-NEXT:   %14 = read @far[unsigned 0 by 1], aligned to 16, as far, not coherent
// CHECK-NEXT:   %15 = part %14, 0
// CHECK-NEXT:   %16 = atomic_compare_exchange @counter, scope device (%15, 3)
// CHECK-NEXT:   %17 = part %16, 0
// CHECK-NEXT:   write @list (%17)
// CHECK-NEXT:   %18 = read @big[1 of 2 by 1200], 300 x 4 bytes
// CHECK-NEXT:   %19 = part %18, 0
// CHECK:        %319 = opaque.{{[0-9]+}} %19, %20, {{.*}}, %318 : i64
// CHECK-NEXT:   %320 = unknown %319
// CHECK-NEXT:   write @big[0 of 2 by 1200], 1 x 1200 bytes (%320)
// CHECK-NEXT:   barrier.invocation, orders buffers, visible to device, releases if coherent, acquires if coherent
// CHECK-NEXT:   barrier.subgroup, orders workgroup buffers images, visible to subgroup
// CHECK-NEXT:   %321 = read @source[local.x of host(source.height) by 33554432][local.x of host(source.width) by 32], 4 x 4 bytes, not coherent
// CHECK-NEXT:   %322 = part %321, 0
// CHECK-NEXT:   %323 = opaque.{{-?[0-9]+}} %322
// CHECK-NEXT:   %324 = read @target[local.x of host(target.height) by 33554432][local.x of host(target.width) by 32], 4 x 4 bytes, not coherent
// CHECK-NEXT:   %325 = part %324, 0
// CHECK-NEXT:   %326 = opaque.{{-?[0-9]+}} %325
// CHECK-NEXT:   %327 = add %323, %326
// CHECK-NEXT:   write @target[0 of host(target.height) by 33554432][0 of host(target.width) by 32], 4 x 4 bytes, not coherent (%327, 0, 0, 0)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

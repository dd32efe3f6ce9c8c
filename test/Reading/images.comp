// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s --match-full-lines
#version 450
layout(local_size_x = 8) in;

layout(binding = 0, r32ui) uniform coherent uimage2DArray layers;
layout(binding = 1, r32f) uniform restrict imageCubeArray cubes;
layout(binding = 2, r32f) uniform imageBuffer texels;
layout(binding = 3) uniform sampler2D picture;
layout(binding = 4, r32f) uniform image2D mips[4];
layout(binding = 5, r32f) uniform image1DArray rows[2];
layout(binding = 6, r32f) uniform image2DMS samples;

void fill(int level, ivec2 at) { imageStore(mips[level], at, vec4(0)); }

void main() {
  int t = int(gl_LocalInvocationID.x);
  imageAtomicAdd(layers, ivec3(t, 1, 2), 5u);
  memoryBarrierImage();
  imageStore(cubes, ivec3(t, 1, imageSize(cubes).z), vec4(imageLoad(texels, t).y));
  texelFetchOffset(picture, ivec2(t, 0), 2, ivec2(1, 0));
  textureLod(picture, vec2(0), 0);
  fill(1, imageSize(mips[3]));
  imageLoad(rows[t], ivec2(3, 4));
  imageLoad(samples, ivec2(t), 3);
  imageStore(samples, ivec2(t), 3, vec4(0));
}

// CHECK: kernel 'main'
// CHECK-NEXT: constant @mips, descriptors
// CHECK-NEXT: image @mips, binding 0:4, descriptors, may alias
// CHECK-NEXT: image @layers, binding 0:0, may alias
// CHECK-NEXT: image @cubes, binding 0:1
// CHECK-NEXT: image @texels, binding 0:2, may alias
// CHECK-NEXT: image @picture, binding 0:3, may alias
// CHECK-NEXT: constant @rows, descriptors
// CHECK-NEXT: image @rows, binding 0:5, descriptors, may alias
// CHECK-NEXT: image @samples, binding 0:6, may alias
// CHECK: image @mips[1], binding 0:4, may alias
// CHECK-NEXT: image @mips[3], binding 0:4, may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = atomic_update.add @layers[2 of host(layers.depth) by 35184372088832][1 of host(layers.height) by 33554432][local.x of host(layers.width) by 32], scope device (5)
// CHECK-NEXT:   barrier.invocation, orders images, visible to device, releases if coherent, acquires if coherent
// CHECK-NEXT:   %2 = div_u host(cubes.depth), 6
// CHECK-NEXT:   %3 = read @texels[local.x of host(texels.width) by 32], 4 x 4 bytes, not coherent
// CHECK-NEXT:   %4 = part %3, 1
// CHECK-NEXT:   %5 = opaque.{{-?[0-9]+}} %4
// CHECK-NEXT:   write @cubes[%2 of host(cubes.depth) by 35184372088832][1 of host(cubes.height) by 33554432][local.x of host(cubes.width) by 32], 4 x 4 bytes, not coherent (%5, 0, 0, 0)
// CHECK-NEXT:   %6 = add local.x, 1
// CHECK-NEXT:   %7 = opaque.{{-?[0-9]+}} 4
// CHECK-NEXT:   %8 = max_u %7, 1
// CHECK-NEXT:   %9 = shr_u host(picture.height), 2
// CHECK-NEXT:   %10 = max_u %9, 1
// CHECK-NEXT:   %11 = shr_u host(picture.width), 2
// CHECK-NEXT:   %12 = max_u %11, 1
// CHECK-NEXT:   %13 = read @picture[2 of %8][0 of %10 by 33554432][%6 of %12 by 32], 4 x 4 bytes
// CHECK-NEXT:   %14 = read @picture
// CHECK-NEXT:   %15 = read @mips[1 of 4 by 1099511627776]
// CHECK-NEXT:   %16 = part %15, 0
// CHECK-NEXT:   use %16
// CHECK-NEXT:   write @mips[1][host(mips[3].height) of host(mips[1].height) by 33554432][host(mips[3].width) of host(mips[1].width) by 32], 4 x 4 bytes, not coherent (0, 0, 0, 0)
// CHECK-NEXT:   %17 = read @rows[local.x of 2 by 1099511627776]
// CHECK-NEXT:   %18 = part %17, 0
// CHECK-NEXT:   use %18
// CHECK-NEXT:   %19 = opaque.{{-?[0-9]+}} local.x
// CHECK-NEXT:   %20 = opaque.{{-?[0-9]+}} local.x
// CHECK-NEXT:   %21 = read @rows[local.x of 2 by 576460752303423488][4 of %19 by 35184372088832][3 of %20 by 32], 4 x 4 bytes, not coherent
// CHECK-NEXT:   %22 = opaque.{{-?[0-9]+}} 6
// CHECK-NEXT:   %23 = max_u %22, 1
// CHECK-NEXT:   %24 = read @samples[3 of %23][local.x of host(samples.height) by 33554432][local.x of host(samples.width) by 32], 4 x 4 bytes, not coherent
// CHECK-NEXT:   %25 = unknown local.x, local.x, 3 : i64
// CHECK-NEXT:   unread.image 0, 0, 0, 0, %25
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

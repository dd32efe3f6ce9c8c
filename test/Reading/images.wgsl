// RUN: gpu-validate check --print-program %s | FileCheck %s --match-full-lines
@group(0) @binding(0) var board: texture_storage_2d_array<r32uint, read_write>;
@group(0) @binding(1) var volume: texture_3d<f32>;
@group(0) @binding(2) var filtering: sampler;
@group(0) @binding(3) var depths: texture_depth_multisampled_2d;

fn fetch(source: texture_3d<f32>, level: u32) -> f32 {
  return textureLoad(source, vec3u(1, 2, 3), level).x;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32) {
  textureStore(board, textureDimensions(board), textureNumLayers(board), vec4u(t));
  textureBarrier();
  _ = fetch(volume, 0) + fetch(volume, t);
  _ = textureSampleLevel(volume, filtering, vec3f(), 0);
  _ = t < 2 && textureLoad(depths, vec2u(t), 1) > 0;
}

// CHECK: kernel 'main'
// CHECK-NEXT: image @board, robust
// CHECK-NEXT: image @volume, robust
// CHECK-NEXT: image @depths, robust
// CHECK: %0 = block
// CHECK-NEXT:   %1 = mul local.z, size.y
// CHECK-NEXT:   %2 = add %1, local.y
// CHECK-NEXT:   %3 = mul %2, size.x
// CHECK-NEXT:   %4 = add %3, local.x
// CHECK-NEXT:   write @board[host(board.depth) of host(board.depth) by 35184372088832][host(board.height) of host(board.height) by 33554432][host(board.width) of host(board.width) by 32], 4 x 4 bytes (%4, %4, %4, %4)
// CHECK-NEXT:   barrier.workgroup, orders images
// CHECK-NEXT:   %5 = read @volume[3 of host(volume.depth) by 35184372088832][2 of host(volume.height) by 33554432][1 of host(volume.width) by 32], 4 x 4 bytes
// CHECK-NEXT:   %6 = opaque.{{-?[0-9]+}} 1
// CHECK-NEXT:   %7 = max_u %6, 1
// CHECK-NEXT:   %8 = min_u %4, 31
// CHECK-NEXT:   %9 = shr_u host(volume.depth), %8
// CHECK-NEXT:   %10 = max_u %9, 1
// CHECK-NEXT:   %11 = shr_u host(volume.height), %8
// CHECK-NEXT:   %12 = max_u %11, 1
// CHECK-NEXT:   %13 = shr_u host(volume.width), %8
// CHECK-NEXT:   %14 = max_u %13, 1
// CHECK-NEXT:   %15 = read @volume[%4 of %7][3 of %10 by 35184372088832][2 of %12 by 33554432][1 of %14 by 32], 4 x 4 bytes
// CHECK-NEXT:   %16 = read @volume
// CHECK-NEXT:   %17 = less_u %4, 2
// CHECK-NEXT:   %18 = block
// CHECK-NEXT:     if %17
// CHECK-NEXT:       %19 = opaque.{{-?[0-9]+}} 3
// CHECK-NEXT:       %20 = max_u %19, 1
// CHECK-NEXT:       %21 = read @depths[1 of %20][%4 of host(depths.height) by 33554432][%4 of host(depths.width) by 32]
// CHECK-NEXT:       exit %18
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %18
// CHECK-NEXT:   end
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// RUN: gpu-validate import %s | FileCheck %s --implicit-check-not='fault "'
// RUN: gpu-validate check %s --device=webgpu --set=dual-source-blending=true 2>&1 | grep "warning: .*no_such_thing.*device-feature]"
enable dual_source_blending;
requires pointer_composite_access, no_such_thing;

alias Both = texture_storage_2d<rgba8unorm, read_write>;
@group(0) @binding(0) var core: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var counts: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(2) var swapped: texture_storage_2d<bgra8unorm, write>;
@group(0) @binding(3) var both: Both;
@group(0) @binding(4) var unused: texture_storage_2d<r8unorm, write>;

// CHECK: feature ["dualSrcBlend"] for "'enable dual_source_blending'"
// CHECK: fault "device-feature" "undecided" "{{.*}} 'rgba8unorm' storage textures with 'read_write' access
// CHECK: fault "device-feature" "undecided" "{{.*}} 'bgra8unorm' storage textures with 'write' access
// CHECK: fault "device-feature" "undecided" "{{.*}} 'requires no_such_thing'"
@compute @workgroup_size(1) fn main() { _ = core; _ = counts; _ = swapped; _ = both; }

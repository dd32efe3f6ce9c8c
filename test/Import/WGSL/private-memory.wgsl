// RUN: expect-exit 1 gpu-validate check %s --device=webgpu 2>&1 | FileCheck %s --implicit-check-not='[private-memory]'
// CHECK: error: kernel 'past_module' needs 8196 bytes of private memory at module scope, but 'webgpu' guarantees only 8192 [private-memory]
// CHECK: note: 8192 bytes are allocated here for 'stack'
// CHECK: error: kernel 'past_function' needs 8196 bytes of private memory in function 'spill', but 'webgpu' guarantees only 8192 [private-memory]
// CHECK: 2 pass, 2 fail, 0 undecided

var<private> stack: array<vec3f, 512>;
var<private> top: u32;

fn fill() { var own: array<u32, 2048>; }
fn spill() { var own: array<u32, 2048>; var more = true; }

@compute @workgroup_size(1) fn fits() { _ = stack[0]; var own: array<u32, 2048>; fill(); }
@compute @workgroup_size(1) fn unused() { _ = top; }
@compute @workgroup_size(1) fn past_module() { _ = stack[top]; }
@compute @workgroup_size(1) fn past_function() { spill(); }

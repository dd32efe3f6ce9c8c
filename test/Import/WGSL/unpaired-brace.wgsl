// An attribute cannot swallow a brace.
// RUN: expect-exit 2 gpu-validate check %s 2>&1 | FileCheck %s
// CHECK: :5:53: '{' is not WGSL here

@compute @workgroup_size(1) fn main() { @diagnostic({ { f() } }) }

// A body whose attribute swallows a brace does not get its file refused.
// RUN: gpu-validate check %s | FileCheck %s
// CHECK: 1 pass

@compute @workgroup_size(1) fn main() { @diagnostic({ { f() } }) }

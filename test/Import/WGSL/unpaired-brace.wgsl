// Bodies are not parsed, so one whose attribute swallows a brace is still read.
// RUN: gpu-validate check %s | FileCheck %s
// CHECK: 1 pass

@compute @workgroup_size(1) fn main() { @diagnostic({ { f() } }) }

// RUN: gpu-validate import %s | FileCheck %s --implicit-check-not=workgroup_variable --implicit-check-not=subgroup_use
var<workgroup> a: u32;
var<workgroup> b: u32;
var<workgroup> position: u32;
struct S { a: u32, @builtin(position) b: vec4f }

fn inner() -> u32 { if false { return b; } return subgroupAdd(1u); }
fn outer(a: u32) -> u32 { return a + inner(); }
fn subgroupMax(x: u32) -> u32 { return x; }

// CHECK: shader @through_calls
// CHECK: workgroup_variable "b"
// CHECK: subgroup_use "arithmetic" for "'subgroupAdd'"
@compute @workgroup_size(1) fn through_calls() { _ = outer(1) + inner(); }

// CHECK: shader @hidden
@compute @workgroup_size(1) fn hidden(@builtin(local_invocation_index) b: u32) {
  var s: S;
  s.a = subgroupMax(b);
  for (var<function> a = 0u; a < 4; a++) { s.a += a; }
  loop { const a = 1; continuing { break if a > 0; } }
}

// A name is hidden only after its declaration, and only until its scope ends.
// CHECK: shader @initializer
// CHECK: workgroup_variable "a"
@compute @workgroup_size(1) fn initializer() { let a = a; }
// CHECK: shader @after_scope
// CHECK: workgroup_variable "a"
// CHECK: workgroup_variable "b"
@compute @workgroup_size(1) fn after_scope() {
  { let a = 1; }
  for (var b = 0; b < 1; b++) {}
  a = b;
}

// CHECK: shader @paint "fragment"
// CHECK: workgroup_variable "a"
// CHECK: stage_use "workgroup memory" in ["compute"]
// CHECK: stage_use "a workgroup barrier" in ["compute"]
// CHECK: subgroup_use "basic" for "'subgroup_size'"
@fragment fn paint(@builtin(subgroup_size) n: u32) { a = n; workgroupBarrier(); }

// CHECK: shader @cyclic
// CHECK: fault "recursion" "certain" "this call to 'ping' is recursive
fn ping() { pong(); }
fn pong() { ping(); }
@compute @workgroup_size(1) fn cyclic() { ping(); }

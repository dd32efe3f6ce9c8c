// RUN: gpu-validate import %s | FileCheck %s
/* @compute @workgroup_size(4096) /* nested */ fn hidden() {} */

// CHECK: shader @one "compute" from "wgsl"
// CHECK-NEXT: workgroup_size x 64 y 1 z 1 by "@workgroup_size"
@compute @workgroup_size(64) fn one() {}

// CHECK: workgroup_size x 31 y 2 z 3
@ /* apart */ workgroup_size (0X1fi, 2i, 3,)
@compute fn suffixes() {}

// Declarations may follow their uses, and `f` is a digit in hex.
// CHECK: workgroup_size x 15 y 20 z 4
@compute @workgroup_size(0xf, LATER + 2 * 3 - 2, (1u << 4u) >> 2u) fn operators() {}
const LATER = EARLIER / 2;
const EARLIER = 33;

// CHECK: workgroup_size x 8 y 4 z 2
const SHAPE = vec3u(8, vec2(2, 1) * 2);
@compute @workgroup_size(SHAPE.x, SHAPE.zyx[1], SHAPE.b) fn vectors() {}

// CHECK: workgroup_size x 7 y 3 z 1
struct Tile { rows: u32, sides: array<f32, 2> }
alias Count = u32;
const TILE = Tile(7, array(3, 1));
@compute @workgroup_size(TILE.rows, Count(TILE.sides[0] / 2 * 2), Tile().rows + 1)
fn aggregates() {}

// CHECK: workgroup_size x 16 y 5 z 11
@compute @workgroup_size(u32(ceil(sqrt(250.0))), clamp(firstLeadingBit(32u), 1, 9),
                         select(1, dot(vec2(1, 2), vec2(3, 4)), LATER < 17 && LATER > 2))
fn functions() {}

// Concrete integers wrap, and abstract ones are wider.
// CHECK: workgroup_size x 1 y 4294967296 z -1
@compute @workgroup_size(0xffffffffu + 2, 1 << 32, -1) fn wide() {}

// What is an error in a constant is unknown.
// CHECK: workgroup_size x ? y ? z 1
@compute @workgroup_size(u32(sqrt(-1.0)), 0x7fffffffffffffff + 1) fn unknown() {}

// CHECK: shader @"gr\C3\B6\C3\9Fe" "compute"
// CHECK-NEXT: fault "entry-signature" "certain" "entry point 'gr{{.*}}e' has no workgroup size
@compute fn größe() {}
// CHECK-NOT: shader
fn helper() {}

// Builtin functions in constant expressions. Each result was worked out from the specification.
// RUN: gpu-validate import %s | FileCheck %s --implicit-check-not='?'
enable f16;

// CHECK: workgroup_size x 64 y -2 z 3855
@compute @workgroup_size(extractBits(0x0840u, 0, 8), extractBits(0xe0, 4, 4), insertBits(0xfff, 0, 4, 4))
fn fields() {}
// CHECK: workgroup_size x 0 y 5 z -1
@compute @workgroup_size(extractBits(7, 32, 0), insertBits(5, 1, 0, 0), insertBits(0, -1, 0, 32))
fn field_limits() {}
// CHECK: workgroup_size x 1065353216 y 4294967295 z 1073757184
@compute @workgroup_size(bitcast<u32>(1.0), bitcast<u32>(-1i), bitcast<u32>(vec2(1h, 2h))) fn casts() {}
// CHECK: workgroup_size x 14 y 25 z 48
@compute @workgroup_size(u32(fma(3, 4, 2)), u32(mix(vec2(20), vec2(40), 0.25).y), u32(ldexp(3, 4)))
fn ternary() {}
// CHECK: workgroup_size x 5 y 13 z 60
@compute @workgroup_size(u32(length(vec2(3, 4))), u32(distance(vec2(1, 1), vec2(6, 13))),
                         u32(round(normalize(vec2(3, 4)).x * 100))) fn lengths() {}
// CHECK: workgroup_size x -3 y 2 z -1
@compute @workgroup_size(i32(cross(vec3(1, 2, 3), vec3(4, 5, 6)).z), i32(reflect(vec2(1, -2), vec2(0, 1)).y),
                         i32(faceForward(vec2(1), vec2(1), vec2(1)).x)) fn directions() {}
// CHECK: workgroup_size x 513 y 32640 z -128
@compute @workgroup_size(pack4xU8(vec4(1, 258, 0, 0)), pack4xI8Clamp(vec4(-200, 200, 0, 0)),
                         unpack4xI8(0x8000).y) fn bytes() {}
// CHECK: workgroup_size x 33023 y 15360 z -1
@compute @workgroup_size(pack4x8unorm(vec4(2, 0.5, -1, 0)), pack2x16float(vec2(1, 0)),
                         i32(unpack2x16snorm(0x8000).x)) fn normalized() {}
// CHECK: workgroup_size x 514 y 2 z 4
@compute @workgroup_size(dot4U8Packed(0xff02, 0x0202), dot4I8Packed(0xff02, 0x0202), frexp(12.0).exp)
fn packed() {}
// CHECK: workgroup_size x -2 y 34 z 2
const M = mat2x2(1, 2, 3, 4);
@compute @workgroup_size(i32(determinant(M)), i32((M * vec2(5, 6)).y), i32(transpose(M)[1][0])) fn matrices() {}
// CHECK: workgroup_size x 180 y 50 z 2048
@compute @workgroup_size(u32(round(degrees(acos(-1)))), u32(smoothstep(0, 2, 1) * 100), u32(quantizeToF16(2049)))
fn floats() {}
// A conversion stops at the last integer that the float can hold.
// CHECK: workgroup_size x 4294967040 y 0 z -1
@compute @workgroup_size(u32(1e20f), u32(-1f), -5 >> 100) fn extremes() {}

// A field that leaves its word is an error.
// CHECK: workgroup_size x ? y ? z 1
@compute @workgroup_size(extractBits(1u, 1, 32), insertBits(1u, 1, 0xffffffff, 2)) fn beyond() {}

// CHECK: workgroup_variable "tile" packed 20
var<workgroup> tile: array<u32, u32(modf(5.5).whole)>;
@compute @workgroup_size(1) fn sized() { _ = tile[0]; }

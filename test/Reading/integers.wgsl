// WGSL's operators and builtins are composed of opcodes, which fold to these constants. Each result was
// worked out from the specification. What goes through a `let` is no constant expression.
// RUN: gpu-validate check --print-program %s | FileCheck %s
@group(0) @binding(0) var<storage, read_write> o: u32;

fn put(value: i32) { o = u32(value); }

@compute @workgroup_size(1) fn main() {
  let zero = 0;
  let none = 0u;
  let minus = -20;
  let lowest = -2147483647 - 1;
  let bits = 0xF0F0u;
  let wide = 32u;
  put(minus / zero);                            // CHECK: write @o{{.*}} (4294967276)
  put(minus % zero);                            // CHECK-NEXT: write @o{{.*}} (0)
  o = bits / none;                              // CHECK-NEXT: write @o{{.*}} (61680)
  o = bits % none;                              // CHECK-NEXT: write @o{{.*}} (0)
  put(lowest / (zero - 1));                     // CHECK-NEXT: write @o{{.*}} (2147483648)
  put(lowest % (zero - 1));                     // CHECK-NEXT: write @o{{.*}} (0)
  put(minus / 3);                               // CHECK-NEXT: write @o{{.*}} (4294967290)
  put(minus % 3);                               // CHECK-NEXT: write @o{{.*}} (4294967294)
  put(lowest - 1);                              // CHECK-NEXT: write @o{{.*}} (2147483647)
  put(-lowest);                                 // CHECK-NEXT: write @o{{.*}} (2147483648)
  o = bits << (wide + 1);                       // CHECK-NEXT: write @o{{.*}} (123360)
  o = bits >> wide;                             // CHECK-NEXT: write @o{{.*}} (61680)
  put(minus >> (wide + 2));                     // CHECK-NEXT: write @o{{.*}} (4294967291)
  o = u32(minus < zero) + 2 * u32(u32(minus) <= none); // CHECK-NEXT: write @o{{.*}} (1)
  o = u32(bool(bits)) | u32(!bool(none)) << 1;  // CHECK-NEXT: write @o{{.*}} (3)
  put(abs(minus));                              // CHECK-NEXT: write @o{{.*}} (20)
  o = abs(~none);                               // CHECK-NEXT: write @o{{.*}} (4294967295)
  put(sign(minus));                             // CHECK-NEXT: write @o{{.*}} (4294967295)
  put(clamp(minus, -3, 5));                     // CHECK-NEXT: write @o{{.*}} (4294967293)
  o = min(~none, bits);                         // CHECK-NEXT: write @o{{.*}} (61680)
  put(max(minus, 1));                           // CHECK-NEXT: write @o{{.*}} (1)
  o = select(vec2(1u, 2), vec2(3u, 4), vec2(zero == 0, zero != 0)).y; // CHECK-NEXT: write @o{{.*}} (2)
  o = u32(any(vec2(zero, 1) == vec2(0))) + u32(all(vec2(zero, 1) == vec2(0))); // CHECK-NEXT: write @o{{.*}} (1)
  put(dot(vec3(minus, 2, 3).zyx, vec3(10, 1, 1))); // CHECK-NEXT: write @o{{.*}} (12)
  o = countOneBits(bits);                       // CHECK-NEXT: write @o{{.*}} (8)
  o = countLeadingZeros(bits);                  // CHECK-NEXT: write @o{{.*}} (16)
  o = countTrailingZeros(none);                 // CHECK-NEXT: write @o{{.*}} (32)
  o = reverseBits(bits);                        // CHECK-NEXT: write @o{{.*}} (252641280)
  o = firstLeadingBit(bits);                    // CHECK-NEXT: write @o{{.*}} (15)
  put(firstLeadingBit(minus));                  // CHECK-NEXT: write @o{{.*}} (4)
  o = firstTrailingBit(none);                   // CHECK-NEXT: write @o{{.*}} (4294967295)
  o = extractBits(bits, 6, 8);                  // CHECK-NEXT: write @o{{.*}} (195)
  put(extractBits(i32(bits), 6, 8));            // CHECK-NEXT: write @o{{.*}} (4294967235)
  o = extractBits(~none, 28, wide);             // CHECK-NEXT: write @o{{.*}} (15)
  put(extractBits(minus, wide + 1, 1));         // CHECK-NEXT: write @o{{.*}} (0)
  o = insertBits(vec2(0, bits), vec2(0x15), 2, 4).y; // CHECK-NEXT: write @o{{.*}} (61652)
  o = insertBits(bits, 0xFF, wide, wide);       // CHECK-NEXT: write @o{{.*}} (61680)
  o = dot4U8Packed(bits, 0x0102);               // CHECK-NEXT: write @o{{.*}} (720)
  put(dot4I8Packed(bits, 0x0102));              // CHECK-NEXT: write @o{{.*}} (4294967248)
  o = pack4xU8(vec4(1, 258, none, 0));          // CHECK-NEXT: write @o{{.*}} (513)
  o = pack4xU8Clamp(vec4(1, 258, none, 0));     // CHECK-NEXT: write @o{{.*}} (65281)
  o = pack4xI8Clamp(vec4(-200, 200, zero, 0));  // CHECK-NEXT: write @o{{.*}} (32640)
  put(unpack4xI8(bits).y);                      // CHECK-NEXT: write @o{{.*}} (4294967280)
  let one = 1.0;
  o = bitcast<u32>(one);                        // CHECK-NEXT: write @o{{.*}} (1065353216)
  o = array(vec2(5u, 6), vec2(7u, 8))[zero + 1][none]; // CHECK-NEXT: write @o{{.*}} (7)
  var pair = vec2(1u, 2);
  pair.y++;
  pair *= 3;
  pair[zero] <<= 1;
  o = pair.x * 10 + pair.y;                     // CHECK-NEXT: write @o{{.*}} (69)
}

// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s --match-full-lines
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;

layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int left; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Job { Words words; uint64_t base; uint64_t skip; uvec2 packed; Node first; };

void clear(Words target, uint index) { target.at[index] = 0; }

void main() {
  uint t = gl_LocalInvocationID.x;
  clear(words, t);
  clear(Words(base + skip + uint64_t(t) * 8ul + 4ul), 1);
  clear(Words(packed), first.left);
  first[t].left = 1;
  // These have no object.
  first.next.left = 2;
  clear(Words(uint64_t(first.next) + skip), 0);
  clear(Words(base - 4ul), 0);
  clear(Words(t < 4 ? base : skip), 0);
}

// CHECK: kernel 'main'
// CHECK-NEXT: constant @Job, 40 bytes
// CHECK: buffer @words, host(words) bytes, at host(words), may alias
// CHECK-NEXT: buffer @base, host(base) bytes, at host(base), may alias
// CHECK-NEXT: buffer @first, host(first) bytes, at host(first), may alias
// CHECK-NEXT: buffer @packed, host(packed) bytes, at host(packed.x), may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     write @words[unsigned local.x by 4], aligned to 4, not coherent (0)
// CHECK-NEXT:     write @base[host(skip) by 1][unsigned local.x by 8][unsigned 1 by 4] + 4, aligned to 4, not coherent (0)
// CHECK-NEXT:     %2 = read @first[unsigned 0 by 1] + 8, aligned to 8, as signed first.left, not coherent
// CHECK-NEXT:     %3 = part %2, 0
// CHECK-NEXT:     write @packed[unsigned %3 by 4], aligned to 4, not coherent (0)
// CHECK-NEXT:     write @first[unsigned local.x by 16] + 8, aligned to 8, not coherent (1)
// CHECK-NEXT:     %4 = read @first[unsigned 0 by 1], 1 x 8 bytes, aligned to 16, not coherent
// CHECK-NEXT:     %5 = part %4, 0 : i64
// CHECK-NEXT:     unread.device_address %5, 1, 2
// CHECK-NEXT:     %6 = read @first[unsigned 0 by 1], 1 x 8 bytes, aligned to 16, not coherent
// CHECK-NEXT:     %7 = part %6, 0 : i64
// CHECK-NEXT:     %8 = add %7, host(skip) : i64
// CHECK-NEXT:     unread.device_address %8, 1, 0, 4, 0
// CHECK-NEXT:     %9 = sub host(base), 4 : i64
// CHECK-NEXT:     unread.device_address %9, 1, 0, 4, 0
// CHECK-NEXT:     %10 = less_u local.x, 4
// CHECK-NEXT:     if %10
// CHECK-NEXT:       exit %1 (host(base))
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %1 (host(skip))
// CHECK-NEXT:   end
// CHECK-NEXT:   %11 = part %1, 0 : i64
// CHECK-NEXT:   unread.device_address %11, 1, 0, 4, 0
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

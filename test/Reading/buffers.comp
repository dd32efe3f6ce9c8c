// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s --match-full-lines
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;

struct Node { int left; float weight; uvec2 span; };
layout(binding = 0) buffer Nodes { Node nodes[]; };
layout(binding = 1) buffer Counts { uint count; uint ends[]; } counts;
layout(binding = 2) buffer Out { int total; uint words[]; } sink;
layout(binding = 3) buffer Fixed { uint at[]; } few[3];
layout(binding = 4) buffer Open { uint at[]; } any[];
layout(push_constant) uniform Job { uint count; };

void main() {
  uint t = gl_LocalInvocationID.x;
  Node node = nodes[t];
  sink.words[node.left] = nodes[t].span.y;
  sink.words[counts.count + count] = counts.ends[2] + sink.words[0];
  few[2].at[t] = few[0].at.length();
  any[1].at[t] = 0;
  any[t].at[0] = 1;
  atomicMin(sink.total, 3, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
}

// CHECK: kernel 'main'
// CHECK-NEXT: buffer @nodes, host(nodes) bytes, binding 0:0, may alias
// CHECK-NEXT: buffer @sink, host(sink) bytes, binding 0:2, may alias
// CHECK-NEXT: buffer @counts, host(counts) bytes, binding 0:1, may alias
// CHECK-NEXT: constant @count, 4 bytes
// CHECK-NEXT: buffer @few, binding 0:3, descriptors, may alias
// CHECK-NEXT: buffer @any, binding 0:4, descriptors, may alias
// CHECK: buffer @few[2], host(few[2]) bytes, binding 0:3, may alias
// CHECK-NEXT: buffer @few[0], host(few[0]) bytes, binding 0:3, may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = read @nodes[unsigned local.x by 16], as signed nodes.left, not coherent
// CHECK-NEXT:   %2 = part %1, 0
// CHECK-NEXT:   %3 = read @nodes[unsigned local.x by 16] + 4, not coherent
// CHECK-NEXT:   %4 = read @nodes[unsigned local.x by 16] + 8, 2 x 4 bytes, as nodes.span, not coherent
// CHECK-NEXT:   %5 = read @nodes[unsigned local.x by 16] + 12, as nodes.span.y, not coherent
// CHECK-NEXT:   %6 = part %5, 0
// CHECK-NEXT:   write @sink[%2 by 4] + 4, not coherent (%6)
// CHECK-NEXT:   %7 = read @counts, as counts.count, not coherent
// CHECK-NEXT:   %8 = add host(counts.count), host(count)
// CHECK-NEXT:   %9 = read @counts[2 by 4] + 4, as counts.ends, not coherent
// CHECK-NEXT:   %10 = read @sink[0 by 4] + 4, as sink.words, not coherent
// CHECK-NEXT:   %11 = part %10, 0
// CHECK-NEXT:   %12 = add host(ends[2]), %11
// CHECK-NEXT:   write @sink[unsigned %8 by 4] + 4, not coherent (%12)
// CHECK-NEXT:   %13 = div_u host(few[0]), 4
// CHECK-NEXT:   write @few[2][unsigned local.x by 4], not coherent (%13)
// CHECK-NEXT:   write @any[1 of host(any.length) by 1099511627776][unsigned local.x by 4], not coherent (0)
// CHECK-NEXT:   write @any[unsigned local.x of host(any.length) by 1099511627776][0 by 4], not coherent (1)
// CHECK-NEXT:   %14 = atomic_update.min_s @sink, as signed sink.total, scope device, orders buffers, no acquire (3)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

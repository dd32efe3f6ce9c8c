// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s --match-full-lines
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint words[8]; };

void main() {
  uint lane = gl_SubgroupInvocationID;
  words[0] = subgroupBroadcast(lane, 16);
  words[1] = subgroupShuffleXor(gl_SubgroupID, 1) + subgroupShuffleUp(lane, 2);
  words[2] = subgroupClusteredMax(lane, 4) + subgroupExclusiveAdd(gl_NumSubgroups);
  words[3] = subgroupBallot(subgroupElect()).y;
  words[4] = uint(subgroupAllEqual(gl_SubgroupSize));
}

// CHECK: kernel 'main'
// CHECK-NEXT: buffer @words, 32 bytes, binding 0:0, may alias
// CHECK-NEXT: private @lane, 4 bytes
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = shuffle.index lane, 16
// CHECK-NEXT:   write @words[0 of 8 by 4], not coherent (%1)
// CHECK-NEXT:   %2 = shuffle.xor subgroup, 1
// CHECK-NEXT:   %3 = shuffle.up lane, 2
// CHECK-NEXT:   %4 = add %2, %3
// CHECK-NEXT:   write @words[1 of 8 by 4], not coherent (%4)
// CHECK-NEXT:   claim_lanes.cluster 4
// CHECK-NEXT:   %5 = reduce.max_u.whole.subgroup lane, 4
// CHECK-NEXT:   %6 = reduce.add.exclusive.subgroup subgroups, none
// CHECK-NEXT:   %7 = add %5, %6
// CHECK-NEXT:   write @words[2 of 8 by 4], not coherent (%7)
// CHECK-NEXT:   %8 = elect : i1
// CHECK-NEXT:   %9 = ballot.1 %8
// CHECK-NEXT:   write @words[3 of 8 by 4], not coherent (%9)
// CHECK-NEXT:   %10 = broadcast_first subgroup_size
// CHECK-NEXT:   %11 = equal subgroup_size, %10
// CHECK-NEXT:   %12 = reduce.and.whole.subgroup %11, none : i1
// CHECK-NEXT:   %13 = select %12, 1, 0
// CHECK-NEXT:   write @words[4 of 8 by 4], not coherent (%13)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

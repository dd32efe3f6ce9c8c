#version 450
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate import %t.spv --spec=WIDE=false | FileCheck %s --check-prefixes=CHECK,NARROW --implicit-check-not=lane_use
// RUN: gpu-validate import %t.spv --spec=WIDE=true | FileCheck %s --check-prefixes=CHECK,WIDE --implicit-check-not=lane_use
// RUN: gpu-validate import %t.spv | FileCheck %s --check-prefixes=CHECK,NARROW,UNSET --implicit-check-not=lane_use
// CHECK: lane_use "cluster_size" 4 loc
// NARROW: lane_use "lane_index" 8 loc
// WIDE: lane_use "lane_index" 31 loc
// UNSET: lane_use "lane_index" 31 unless ["WIDE (id 0)"]

// RUN: gpu-validate check %t.spv --spec=WIDE=false --device=amd-rx9070xt --strict
// RUN: expect-exit 1 gpu-validate check %t.spv --spec=WIDE=true --device=raspberrypi --set=subgroupSize=16 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: error: {{.*}}31{{.*}} [subgroup-size]
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const bool WIDE = true;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint x = subgroupClusteredAdd(data[gl_LocalInvocationIndex], 4);
  for (uint mask = 1; mask < 16; mask *= 2) x += subgroupShuffleXor(x, mask);
  if (WIDE) x += subgroupBroadcast(x, 31);

  // These adapt to the subgroup size.
  if (gl_SubgroupSize > 32) x += subgroupShuffleXor(x, 32);
  for (uint mask = 64; mask < gl_SubgroupSize; mask *= 2) x += subgroupShuffleXor(x, mask);
  data[0] = subgroupShuffle(x, data[1]);
}

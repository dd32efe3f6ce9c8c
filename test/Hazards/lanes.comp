#version 450
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate check %t.spv --spec=WIDE=true --device=nvidia-rtx5090 --strict
// DEFINE: %{check} = gpu-validate check --device=nvidia-rtx5090 --set=subgroupSize=16
// RUN: %{check} %t.spv --spec=WIDE=false --strict | FileCheck %s --check-prefix=NARROW
// NARROW: 1 pass
// RUN: expect-exit 1 %{check} %t.spv --spec=WIDE=true 2>&1 | FileCheck %s -DKIND=error --implicit-check-not=subgroup-size]
// RUN: %{check} %t.spv 2>&1 | FileCheck %s -DKIND=warning --implicit-check-not=subgroup-size]
// A stored import keeps the finding.
// RUN: gpu-validate import %t.spv --spec=WIDE=true -o %t.mlir
// RUN: expect-exit 1 %{check} %t.mlir 2>&1 | FileCheck %s -DKIND=error --implicit-check-not=subgroup-size]
// CHECK: [[KIND]]: kernel 'main' reads lane 31, but subgroups on 'nvidia-rtx5090' have only 16 lanes [subgroup-size]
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
  data[gl_LocalInvocationIndex] = x;
}

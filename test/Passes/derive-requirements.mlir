// RUN: gpu-validation-opt %s --gpu-validation-derive-requirements | FileCheck %s

// CHECK-LABEL: @all
// CHECK-SAME: bindings = [{binding = 0 : i64, kind = "storage_buffer", name = "data", set = 0 : i64}]
// CHECK-SAME: features = ["shaderFloat64"], invocations = 64 : i64, push_constant_bytes = 0 : i64
// CHECK-SAME: subgroup_feature_mask = 13 : i64, subgroup_features = ["basic", "arithmetic", "ballot"]
// CHECK-SAME: workgroup_memory_bytes = 16 : i64, workgroup_size = [8, 8, 1]
func.func @all(%data: memref<f32> {gpu_validation.name = "data"}) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 8]>} {
  %tile = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
  %x = arith.constant 1.0 : f64
  %lane = arith.constant 0 : i32
  %sum = gpu.subgroup_reduce add %x : (f64) -> f64
  %first = gpu.subgroup_broadcast %x, specific_lane %lane : f64
  return
}

// What was derived before is replaced, and what is unknown is left out.
// CHECK-LABEL: @stale
// CHECK-SAME: features = [], push_constant_bytes
func.func @stale() attributes {gpu.kernel, gpu_validation.requirements = {invocations = 4096}} { return }

// One kernel for each class of the spirv dialect.
// CHECK-LABEL: @vote
// CHECK-SAME: ["basic", "vote"]
func.func @vote(%p: i1) attributes {gpu.kernel} {
  %0 = spirv.GroupNonUniformAll <Subgroup> %p : i1
  return
}
// CHECK-LABEL: @ballot
// CHECK-SAME: ["basic", "ballot"]
func.func @ballot(%p: i1) attributes {gpu.kernel} {
  %0 = spirv.GroupNonUniformBallot <Subgroup> %p : vector<4xi32>
  %1 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %0 : vector<4xi32> -> i32
  return
}
// CHECK-LABEL: @shuffles
// CHECK-SAME: ["basic", "shuffle", "shuffle_relative"]
func.func @shuffles(%x: i32) attributes {gpu.kernel} {
  %0 = spirv.GroupNonUniformShuffleXor <Subgroup> %x, %x : i32, i32
  %1 = spirv.GroupNonUniformShuffleUp <Subgroup> %x, %x : i32, i32
  return
}
// CHECK-LABEL: @clustered
// CHECK-SAME: ["basic", "clustered"]
func.func @clustered(%x: i32) attributes {gpu.kernel} {
  %four = spirv.Constant 4 : i32
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%four) : i32, i32 -> i32
  return
}
// CHECK-LABEL: @quad
// CHECK-SAME: ["basic", "quad"]
func.func @quad(%x: i32) attributes {gpu.kernel} {
  %horizontal = spirv.Constant 0 : i32
  %0 = spirv.GroupNonUniformQuadSwap <Subgroup> %x %horizontal : i32, i32
  return
}
// CHECK-LABEL: @partitioned
// CHECK-SAME: ["basic", "partitioned"]
func.func @partitioned(%x: i32) attributes {gpu.kernel} {
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <PartitionedReduceNV> %x : i32 -> i32
  return
}
// CHECK-LABEL: @rotate
// CHECK-SAME: ["basic", "rotate", "rotate_clustered"]
func.func @rotate(%x: i32) attributes {gpu.kernel} {
  %four = spirv.Constant 4 : i32
  %0 = spirv.GroupNonUniformRotateKHR <Subgroup> %x, %x, cluster_size(%four) : i32, i32, i32 -> i32
  return
}

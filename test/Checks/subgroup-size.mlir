// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-subgroups -o /dev/null

gpu.module @eight attributes {gpu_validation.device = #gpu_validation.device<"roadmap2026", subgroupSize = 8>} {
  gpu.func @k(%x: f32, %open: i32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %seven = arith.constant 7 : i32
    %eight = arith.constant 8 : i32
    %sixteen = arith.constant 16 : i32
    %a:2 = gpu.shuffle xor %x, %one, %eight : f32
    // expected-error @below {{kernel 'k' uses a shuffle of width 16, but subgroups on 'roadmap2026' have only 8 lanes [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %b:2 = gpu.shuffle xor %x, %one, %sixteen : f32
    // expected-warning @below {{kernel 'k' uses a shuffle of width 4, but subgroups on 'roadmap2026' have 8 lanes, so it leaves some invocations out [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %c:2 = gpu.shuffle xor %x, %one, %four : f32
    // expected-warning @below {{kernel 'k' uses a shuffle whose width is known only at run time, and subgroups on 'roadmap2026' have only 8 lanes [subgroup-size]}}
    %d:2 = gpu.shuffle xor %x, %one, %open : f32
    %e = gpu.subgroup_broadcast %x, specific_lane %seven : f32
    // expected-error @below {{kernel 'k' reads lane 8, but subgroups on 'roadmap2026' have only 8 lanes [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) reads it}}
    %f = gpu.subgroup_broadcast %x, specific_lane %eight : f32
    %g = gpu.subgroup_reduce add %x cluster(size = 8) : (f32) -> f32
    // expected-error @below {{kernel 'k' uses clusters of size 16, but subgroups on 'roadmap2026' have only 8 lanes [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %h = gpu.subgroup_reduce add %x cluster(size = 16) : (f32) -> f32
    // expected-error @below {{kernel 'k' uses a rotation of width 16, but subgroups on 'roadmap2026' have only 8 lanes [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %i:2 = gpu.rotate %x, 1, 16 : f32
    gpu.return
  }
  // Four invocations fill no lane that the shuffle leaves out.
  gpu.func @small(%x: f32) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %a:2 = gpu.shuffle xor %x, %one, %four : f32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @some(%x: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>, gpu_validation.device = #gpu_validation.device<"apple-m1", allowVaryingSubgroupSize = true>} {
    %width = arith.constant 32 : i32
    %one = arith.constant 1 : i32
    // expected-warning @below {{kernel 'some' uses a shuffle of width 32, but subgroups on 'apple-m1' may have only 4, 8 or 16 lanes [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %a:2 = gpu.shuffle xor %x, %one, %width : f32
    gpu.return
  }
  // expected-remark @below {{the host must require subgroup size 32 for kernel 'required', as 'amd-rx9070xt' allows [subgroup-size]}}
  gpu.func @required(%x: f32) kernel attributes {known_block_size = array<i32: 64, 1, 1>, gpu_validation.device = #gpu_validation.device<"amd-rx9070xt">} {
    %width = arith.constant 32 : i32
    %one = arith.constant 1 : i32
    %a:2 = gpu.shuffle xor %x, %one, %width : f32
    gpu.return
  }
}

// -----

#size32 = #spirv.entry_point_abi<workgroup_size = [64, 1, 1], subgroup_size = 32>
func.func @offered() attributes {spirv.entry_point_abi = #size32, gpu_validation.device = #gpu_validation.device<"intel-a770">} { return }
// expected-error @below {{kernel 'outside' requires subgroup size 32, but 'adreno740' has subgroup sizes 64 and 128 [subgroup-size]}}
func.func @outside() attributes {spirv.entry_point_abi = #size32, gpu_validation.device = #gpu_validation.device<"adreno740">} { return }
// expected-error @below {{kernel 'fixed' needs subgroup size control to require size 32, but 'apple-m1' lacks it [subgroup-size]}}
func.func @fixed() attributes {spirv.entry_point_abi = #size32, gpu_validation.device = #gpu_validation.device<"apple-m1">} { return }
// expected-error @below {{kernel 'many' needs 2 subgroups of the size that it requires, but 'intel-a770' allows 1 [subgroup-size]}}
func.func @many() attributes {spirv.entry_point_abi = #size32, gpu_validation.device = #gpu_validation.device<"intel-a770", maxComputeWorkgroupSubgroups = 1>} { return }
// expected-error @below {{kernel 'odd' requires subgroup size 24, but 'intel-a770' has subgroup sizes 8, 16 and 32 [subgroup-size]}}
func.func @odd() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 24>, gpu_validation.device = #gpu_validation.device<"intel-a770">} { return }

// -----

// Widths and lanes are followed through calls, loops and tests of the size.
gpu.module @m {
  func.func @swap(%x: f32, %width: i32) {
    %one = arith.constant 1 : i32
    // expected-error @below {{kernel 'passed' uses a shuffle of width 16, but subgroups on 'lavapipe' have only 8 lanes [subgroup-size]}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %a:2 = gpu.shuffle xor %x, %one, %width : f32
    return
  }
  gpu.func @passed(%x: f32) kernel attributes {known_block_size = array<i32: 16, 1, 1>, gpu_validation.device = #gpu_validation.device<"lavapipe">} {
    %size = gpu.block_dim x
    %width = arith.index_cast %size : index to i32
    // expected-note @below {{called from here}}
    func.call @swap(%x, %width) : (f32, i32) -> ()
    gpu.return
  }
  gpu.func @tested(%x: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>, gpu_validation.device = #gpu_validation.device<"apple-m1", allowVaryingSubgroupSize = true>} {
    %c32 = arith.constant 32 : i32
    %lanes = gpu.subgroup_size : index
    %size = arith.index_cast %lanes : index to i32
    %least = arith.minui %size, %c32 : i32
    func.call @swap(%x, %least) : (f32, i32) -> ()
    %wide = arith.cmpi uge, %size, %c32 : i32
    scf.if %wide {
      func.call @swap(%x, %c32) : (f32, i32) -> ()
    }
    gpu.return
  }
  gpu.func @counted(%x: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>, gpu_validation.device = #gpu_validation.device<"lavapipe">} {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c8 = arith.constant 8 : i32
    %c9 = arith.constant 9 : i32
    scf.for %lane = %c0 to %c8 step %c1 : i32 {
      %a = gpu.subgroup_broadcast %x, specific_lane %lane : f32
    }
    scf.for %lane = %c0 to %c9 step %c1 : i32 {
      // expected-error @below {{kernel 'counted' reads lane 8, but subgroups on 'lavapipe' have only 8 lanes [subgroup-size]}}
      // expected-note @below {{invocation (0, 0, 0) reads it}}
      %a = gpu.subgroup_broadcast %x, specific_lane %lane : f32
    }
    gpu.return
  }
  gpu.func @doubtful(%x: f32, %n: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>, gpu_validation.device = #gpu_validation.device<"lavapipe">} {
    %c8 = arith.constant 8 : i32
    %size = gpu.subgroup_size : index
    %enough = arith.cmpi uge, %size, %n : index
    scf.if %enough {
      // expected-warning @below {{kernel 'doubtful' reads lane 8, but subgroups on 'lavapipe' have only 8 lanes [subgroup-size]}}
      // expected-note @below {{with arg1 = 1, invocation (0, 0, 0) reads it}}
      %a = gpu.subgroup_broadcast %x, specific_lane %c8 : f32
    }
    gpu.return
  }
}

// -----

!size = !spirv.ptr<i32, Input>
spirv.module Logical GLSL450 attributes {gpu_validation.device = #gpu_validation.device<"lavapipe">} {
  spirv.GlobalVariable @size built_in("SubgroupSize") : !size
  spirv.func @leaves() "None" {
    %c16 = spirv.Constant 16 : i32
    %address = spirv.mlir.addressof @size : !size
    %size = spirv.Load "Input" %address : i32
    %narrow = spirv.ULessThanEqual %size, %c16 : i32
    spirv.mlir.selection {
      spirv.BranchConditional %narrow, ^leave, ^merge
    ^leave:
      spirv.Return
    ^merge:
      spirv.mlir.merge
    }
    %other = spirv.GroupNonUniformShuffleXor <Subgroup> %size, %c16 : i32, i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @leaves, @size
  spirv.ExecutionMode @leaves "LocalSize", 64, 1, 1
}

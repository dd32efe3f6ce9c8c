// What the spirv dialect allows and Vulkan does not.
// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-pipeline -o /dev/null

!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @words bind(0, 0) : !words
  // expected-error @below {{a builtin's integers have 32 bits}}
  spirv.GlobalVariable @group built_in("WorkgroupId") : !spirv.ptr<vector<3xi16>, Input>
  // expected-error @above {{shaderInt16}}
  // expected-error @below {{WorkgroupSize cannot be a variable}}
  spirv.GlobalVariable @size built_in("WorkgroupSize") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @k() "None" {
    %zero = spirv.Constant 0 : i32
    %yes = spirv.Constant true
    // expected-error @below {{never allows capability Vector16}}
    %long = spirv.Undef : vector<8xi32>
    %words = spirv.mlir.addressof @words : !words
    %word = spirv.AccessChain %words[%zero, %zero] : !words, i32, i32 -> !word
    // expected-error @below {{a pointer cannot be cast}}
    %cast = spirv.Bitcast %word : !word to !spirv.ptr<vector<4xi32>, StorageBuffer>
    // expected-error @below {{needs variablePointersStorageBuffer}}
    %chosen = spirv.Select %yes, %word, %word : i1, !word
    // expected-error @below {{there is no CrossDevice scope}}
    %old = spirv.AtomicIAdd <CrossDevice> <None> %word, %zero : !word
    // expected-error @below {{only a workgroup or a subgroup can wait}}
    spirv.ControlBarrier <Device>, <Device>, <None>
    // expected-error @below {{a branch must be structured}}
    spirv.BranchConditional %yes, ^one, ^other
  ^one:
    spirv.Branch ^other
  ^other:
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
  // expected-error @below {{needs shaderDenormPreserveFloat32}}
  spirv.ExecutionMode @k "DenormPreserve", 32
}

// -----

!several = !spirv.ptr<!spirv.array<2 x !spirv.struct<(f32 [0])>>, StorageBuffer>
spirv.module Logical GLSL450 attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.0">} {
  // expected-error @below {{needs VK_KHR_relaxed_block_layout}}
  spirv.GlobalVariable @relaxed bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], vector<3xf32> [4], !spirv.rtarray<vector<3xf32>, stride=16> [16])>, StorageBuffer>
  spirv.GlobalVariable @std140 bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.array<2 x f32, stride=16> [0])>, Uniform>
  // expected-error @below {{needs scalarBlockLayout}}
  spirv.GlobalVariable @tight bind(0, 2) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<3xf32>, stride=12> [0])>, StorageBuffer>
  // expected-error @below {{needs uniformBufferStandardLayout}}
  spirv.GlobalVariable @uniform bind(0, 3) : !spirv.ptr<!spirv.struct<(!spirv.array<2 x f32, stride=4> [0])>, Uniform>
  // expected-error @below {{the offsets must keep the members aligned and apart}}
  spirv.GlobalVariable @overlapping bind(0, 4) : !spirv.ptr<!spirv.struct<(vector<2xf32> [0], f32 [4])>, StorageBuffer>
  // expected-error @below {{put this type in one}}
  spirv.GlobalVariable @bare bind(0, 5) : !spirv.ptr<f32, StorageBuffer>
  spirv.GlobalVariable @several bind(1, 0) : !several
  spirv.func @k() "None" {
    %any = spirv.Undef : i32
    %several = spirv.mlir.addressof @several : !several
    // expected-error @below {{needs shaderStorageBufferArrayDynamicIndexing}}
    %one = spirv.AccessChain %several[%any] : !several, i32 -> !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}

// -----

!matrix = !spirv.matrix<4 x vector<3xf32>>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @rows bind(0, 0) : !spirv.ptr<!spirv.struct<(!matrix [0, RowMajor, MatrixStride=16 : i32], f32 [48])>, Uniform>
  // expected-error @below {{the offsets must keep the members aligned and apart}}
  spirv.GlobalVariable @columns bind(0, 1) : !spirv.ptr<!spirv.struct<(!matrix [0, ColMajor, MatrixStride=16 : i32], f32 [48])>, Uniform>
  // expected-error @below {{needs MatrixStride}}
  spirv.GlobalVariable @neither bind(0, 2) : !spirv.ptr<!spirv.struct<(!matrix [0])>, Uniform>
  // expected-error @below {{only the last member can be a runtime array}}
  spirv.GlobalVariable @open bind(0, 3) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0], f32 [4])>, StorageBuffer>
  spirv.func @uncalled() "None" {
    // expected-error @below {{there is no CrossDevice scope}}
    spirv.MemoryBarrier <CrossDevice>, <AcquireRelease|UniformMemory>
    spirv.Return
  }
  // expected-error @+2 {{cannot hold a boolean}}
  spirv.func @k(
      %flag: i1 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 4), StorageBuffer>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|AtomicCounterMemory>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @k
  // expected-error @below {{'k' is both a compute and a graphics entry point}}
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}

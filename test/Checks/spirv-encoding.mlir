// The reader of binaries also reads the spirv dialect, and its findings stand
// at the ops that cause them.
// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-pipeline -o /dev/null

// The members of a block give their own locations.
!fits = !spirv.struct<(vector<4xf32> [Location=0 : i32], vector<4xf32> [Location=15 : i32]), Block>
!past = !spirv.struct<(vector<4xf32> [Location=0 : i32], vector<4xf32> [Location=16 : i32]), Block>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @last : !spirv.ptr<!fits, Output>
  // expected-error @below {{'past' needs 17 locations x 4 = 68 output components}}
  spirv.GlobalVariable @over : !spirv.ptr<!past, Output>
  spirv.func @fits() "None" { spirv.Return }
  spirv.func @past() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @fits, @last
  spirv.EntryPoint "Vertex" @past, @over
}

// -----

// An argument may be push constants, and `compile` gives them their offsets.
spirv.module Logical GLSL450 {
  spirv.func @fits(
      %values: !spirv.ptr<!spirv.struct<(!spirv.array<32 x f32>)>, PushConstant>
          {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
  spirv.func @past(
      // expected-error @below {{'past' needs 132 bytes of push constants}}
      %values: !spirv.ptr<!spirv.struct<(!spirv.array<33 x f32>)>, PushConstant>
          {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

// Ops of the dialect may stand among others, and in a helper of one kernel.
gpu.module @mixed attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.1", shaderInt64 = true>} {
  func.func @count(%x: i64) -> i64 {
    %sum = arith.addi %x, %x : i64
    // expected-error @below {{'user' needs maintenance9 for 'spirv.BitCount' on 64-bit integers}}
    %bits = spirv.BitCount %sum : i64
    return %bits : i64
  }
  gpu.func @user() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = arith.constant 1 : i64
    // expected-note @below {{called from here}}
    %bits = func.call @count(%x) : (i64) -> i64
    gpu.return
  }
  gpu.func @other() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = arith.constant 1 : i32
    %bits = spirv.BitCount %x : i32
    gpu.return
  }
}

// -----

// A struct may point to itself, which no size follows.
!node = !spirv.struct<node, (!spirv.ptr<!spirv.struct<node>, PhysicalStorageBuffer> [0], f32 [124])>
spirv.module PhysicalStorageBuffer64 GLSL450
    attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.3", maxPushConstantsSize = 124>} {
  // expected-error @below {{needs 128 bytes of push constants}}
  spirv.GlobalVariable @head : !spirv.ptr<!node, PushConstant>
  spirv.func @k() "None" {
    %head = spirv.mlir.addressof @head : !spirv.ptr<!node, PushConstant>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}

// -----

// A product says which of its matrices are signed.
!a = !spirv.coopmatrix<16x16xi8, Subgroup, MatrixA>
!b = !spirv.coopmatrix<16x16xi8, Subgroup, MatrixB>
!c = !spirv.coopmatrix<16x16xi32, Subgroup, MatrixAcc>
spirv.module Logical Vulkan attributes {gpu_validation.device =
    #gpu_validation.device<"nvidia-rtx5090", cooperativeMatrixShapes = "16x16x16:si8:si8:si32:si32">} {
  spirv.func @k() "None" {
    %a = spirv.Undef : !a
    %b = spirv.Undef : !b
    %c = spirv.Undef : !c
    %signed = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned|BSigned|CSigned|ResultSigned> : !a, !b -> !c
    // expected-error @below {{16x16x16:ui8:ui8:ui32:ui32}}
    %unsigned = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a, !b -> !c
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 32, 1, 1
}

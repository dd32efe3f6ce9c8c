// MLIR lets a symbol be used before it is defined, and SPIR-V does not.

// RUN: %judge %s %t --device=lavapipe
// RUN: %if lavapipe %{ %run %t --arg 'i32:[0]' --expect '0=[7]' %}

!pair = !spirv.array<2 x i32>
!block = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
  spirv.func @k() "None" {
    %c0 = spirv.Constant 0 : i32
    %both = spirv.mlir.referenceof @pair : !pair
    %x = spirv.CompositeExtract %both[1 : i32] : !pair
    %block = spirv.mlir.addressof @out : !block
    %cell = spirv.AccessChain %block[%c0, %c0] : !block, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %cell, %x : i32
    spirv.Return
  }
  spirv.SpecConstantComposite @pair (@seven, @seven) : !pair
  spirv.SpecConstant @seven = 7 : i32
  spirv.GlobalVariable @out bind(0, 0) : !block
}

// What the spirv dialect accepts and Vulkan would not is mended.
// RUN: %judge %s %t --device=lavapipe
// RUN: %if lavapipe %{ %run %t --kernel loose --arg i32:5,1 --expect 0=5,21 %}
// RUN: %if lavapipe %{ %run %t --kernel floats --arg f32:1 --expect 0=3 %}

!plain = !spirv.ptr<!spirv.struct<(!spirv.array<2 x i32>)>, StorageBuffer>
!strided = !spirv.ptr<!spirv.array<2 x i32, stride=4>, Workgroup>
!word = !spirv.ptr<i32, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @data bind(0, 0) : !plain
  spirv.GlobalVariable @tile : !strided
  spirv.func @loose() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %data = spirv.mlir.addressof @data : !plain
    %tile = spirv.mlir.addressof @tile : !strided
    %first = spirv.AccessChain %data[%zero, %zero] : !plain, i32, i32 -> !word
    %second = spirv.AccessChain %data[%zero, %one] : !plain, i32, i32 -> !word
    %slot = spirv.AccessChain %tile[%one] : !strided, i32 -> !spirv.ptr<i32, Workgroup>
    %value = spirv.Load "StorageBuffer" %first : i32
    spirv.Store "Workgroup" %slot, %value : i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <SequentiallyConsistent>
    %shared = spirv.Load "Workgroup" %slot : i32
    %twice = spirv.IAdd %shared, %shared {lowering_config = "x"} : i32
    %old = spirv.AtomicIAdd <Device> <AcquireRelease> %second, %twice : !word
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @loose
  spirv.ExecutionMode @loose "LocalSize", 2, 1, 1
  spirv.ExecutionMode @loose "LocalSize", 2, 1, 1
}

!sum = !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @sum bind(0, 0) : !sum
  spirv.func @add(%to: !spirv.ptr<f32, StorageBuffer>) "None" {
    %one = spirv.Constant 1.0 : f32
    %old = spirv.EXT.AtomicFAdd <Device> <None> %to, %one : !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
  spirv.func @floats() "None" {
    %zero = spirv.Constant 0 : i32
    %sum = spirv.mlir.addressof @sum : !sum
    %to = spirv.AccessChain %sum[%zero] : !sum, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.FunctionCall @add(%to) : (!spirv.ptr<f32, StorageBuffer>) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @floats
  spirv.ExecutionMode @floats "LocalSize", 2, 1, 1
}

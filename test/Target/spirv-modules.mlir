// A spirv.module stays one binary, and gets the declarations that it lacks.
// RUN: %judge %s %t --device=lavapipe
// RUN: tr -d ' \n' < %t/manifest.json | FileCheck %s
// RUN: %if lavapipe %{ %run %t --kernel first --arg i32:0 --expect 0=7 %}
// RUN: %if lavapipe %{ %run %t --kernel marked --arg i32:0,0 --arg i32:9 --expect 0=0,9 %}

// CHECK: "name":"first","binary":"pair.spv"
// CHECK-SAME: "arguments":[{"kind":"buffer","argument":0,"set":0,"binding":3,"name":"out"}]
// CHECK-SAME: "name":"second","binary":"pair.spv"
// CHECK-SAME: "name":"marked","binary":"marked.spv"

!buffer = !spirv.ptr<!spirv.struct<(i32 [0]), Block>, StorageBuffer>

// From SPIR-V 1.4 on, an entry point must list its buffers.
spirv.module @pair Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.GlobalVariable @out bind(0, 3) : !buffer
  spirv.func @first() "None" {
    %zero = spirv.Constant 0 : i32
    %seven = spirv.Constant 7 : i32
    %out = spirv.mlir.addressof @out : !buffer
    %word = spirv.AccessChain %out[%zero] : !buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %word, %seven : i32
    spirv.Return
  }
  spirv.func @second() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @first
  spirv.EntryPoint "GLCompute" @second
  spirv.ExecutionMode @first "LocalSize", 1, 1, 1
  spirv.ExecutionMode @second "LocalSize", 2, 1, 1
}

// A buffer with no layout gets one.
!array = !spirv.ptr<!spirv.array<2 x i32>, StorageBuffer>
!plain = !spirv.ptr<!spirv.struct<(!spirv.array<2 x i32>)>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.func @marked(%out: !plain {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
                     %value: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %array = spirv.AccessChain %out[%zero] : !plain, i32 -> !array
    %word = spirv.AccessChain %array[%one] : !array, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %word, %value : i32
    spirv.Return
  }
}

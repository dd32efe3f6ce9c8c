// The spirv dialect is held to the rules of its binary. So `check` fails with a
// message that names the cause, and what it then passes, `compile` compiles.

// RUN: rm -rf %t && split-file %s %t
// DEFINE: %{name} = none
// DEFINE: %{feature} = none
// DEFINE: %{agree} = \
// DEFINE:   expect-exit 1 gpu-validate check %t/%{name}.mlir 2>&1 | FileCheck %s --check-prefix=%{name} && \
// DEFINE:   gpu-validate compile %t/%{name}.mlir --set=%{feature}=true -o %t/%{name} && \
// DEFINE:   spirv-val --target-env vulkan1.1 %t/%{name}/*.spv && \
// DEFINE:   expect-exit 1 gpu-validate check %t/%{name}/*.spv 2>&1 | FileCheck %s --check-prefix=%{name}

// REDEFINE: %{name} = VERTEX
// REDEFINE: %{feature} = vertexPipelineStoresAndAtomics
// RUN: %{agree}
// VERTEX: error: vertex shader 'k' needs vertexPipelineStoresAndAtomics for a write to a buffer or an image in the vertex stage

//--- VERTEX.mlir
!block = !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @out bind(0, 0) : !block
  spirv.func @helper() "None" {
    %zero = spirv.Constant 0 : i32
    %out = spirv.mlir.addressof @out : !block
    %slot = spirv.AccessChain %out[%zero] : !block, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %slot, %zero : i32
    spirv.Return
  }
  spirv.func @k() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @k
}

// REDEFINE: %{name} = IMAGES
// REDEFINE: %{feature} = shaderStorageImageArrayDynamicIndexing
// RUN: %{agree}
// IMAGES: error: kernel 'k' needs shaderStorageImageArrayDynamicIndexing for an index into an array of descriptors that is not a constant

//--- IMAGES.mlir
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>
!images = !spirv.ptr<!spirv.array<2 x !image>, UniformConstant>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @images bind(0, 0) : !images
  spirv.func @k() "None" {
    %zero = spirv.Constant 0 : i32
    %index = spirv.IAdd %zero, %zero : i32
    %images = spirv.mlir.addressof @images : !images
    %one = spirv.AccessChain %images[%index] : !images, i32 -> !spirv.ptr<!image, UniformConstant>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}

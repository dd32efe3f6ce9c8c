//===- DeviceGuides.cpp - Guides to the rules about devices ---------------===//

#include "Guides.h"

using namespace mlir::gpu_validation;

static constexpr llvm::StringRef wideKernel = R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 16, 16, 1>} {
    gpu.return
  }
})";

static constexpr llvm::StringRef launch = R"(
func.func @f() {
  %one = arith.constant 1 : index
  %groups = arith.constant 65536 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    gpu.terminator
  }
  return
})";

static constexpr RuleGuide deviceGuides[] = {
    {Rule::WorkgroupZero, R"(
No device runs such a workgroup, and some crash on it.)",
     "", R"(
func.func @k() attributes {
    spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 0, 1]>} {
  return
})",
     "64, 0", "64, 1"},

    {Rule::WorkgroupDimension, R"(
Each axis has its own limit, `maxComputeWorkGroupSize`. Vulkan 1.0 to 1.3
guarantee only 128 x 128 x 64. A note gives a size that fits, and `compile --fit`
applies one where that is safe.)",
     "--device=desktop", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 65>} {
    gpu.return
  }
})",
     "65", "64"},

    {Rule::WorkgroupInvocations, R"(
The product of the three axes is held to `maxComputeWorkGroupInvocations`, even
where each axis fits.)",
     "", wideKernel, "16, 16", "16, 8"},

    {Rule::WorkgroupSizeUnknown, R"(
The size comes from `spirv.entry_point_abi`, `known_block_size`, `LocalSize` or
a launch with constant operands. With none of them the verdict is undecided, and
`compile` raises an error, since Vulkan builds the size into the binary. A size
that fits by the default of a specialization constant gets a remark.)",
     "", R"(
gpu.module @m {
  gpu.func @k() kernel {
    gpu.return
  }
})",
     "kernel {",
     "kernel attributes {known_block_size = array<i32: 64, 1, 1>} {"},

    {Rule::SubgroupFeature, R"(
Core Vulkan guarantees only the `basic` class. A broadcast needs `ballot`, a
shuffle up or down `shuffle_relative`, and a clustered reduction `clustered`. A
binary needs every class that it declares, whether or not it uses it.)",
     "--device=vulkan1.1", R"(
gpu.module @m {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    gpu.return
  }
})",
     "vulkan1.1", "roadmap2022"},

    {Rule::SubgroupStage, R"(
Core Vulkan guarantees subgroup operations only in the compute stage.)",
     "--device=roadmap2022", R"(
func.func @shade(%x: f32) attributes {gpu_validation.stage = "vertex"} {
  %sum = gpu.subgroup_reduce add %x : (f32) -> f32
  return
})",
     "vertex", "fragment"},

    {Rule::SubgroupSize, R"(
A kernel is judged at every subgroup size that the device may use. A shuffle or
rotate width, a cluster size or a constant lane beyond the subgroup, or
cooperative matrices in a workgroup whose x is no multiple of it, are an error
if no size serves, and undecided if only some do. A shuffle that is narrower
than the subgroup, in a workgroup that fills more lanes, is a warning. A
required size must be one that the device has and lets a host require. Code that
a test of the subgroup size guards counts only at the sizes where it runs.

The rule also finds code that is written for at most 32 lanes: a shift such as
`1u << lane`, a ballot of which only the first word is read, and a loop whose
count is divided by the subgroup size down to zero.

Where the host can require a size that serves, the kernel passes with a remark,
and the report and the manifest give `required_subgroup_size`.)",
     "--device=lavapipe", R"(
gpu.module @m {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %y, %valid = gpu.shuffle xor %x, %one, %width : f32
    gpu.return
  }
})",
     "lavapipe", "nvidia-rtx5090"},

    {Rule::CooperativeMatrixShape, R"(
Device files do not list these shapes, so the verdict is undecided until the
field `cooperativeMatrixShapes` or a `spirv.target_env` does. A shape is M x N x
K, then the types of A, B, C and the result.)",
     "--device=nvidia-rtx5090 "
     "--set=cooperativeMatrixShapes=16x8x16:f16:f16:f16:f16",
     R"(
gpu.module @m {
  gpu.func @k(%in: memref<16x16xf16>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 16 : index}
        : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.return
  }
})",
     "16x8x16", "16x16x16"},

    {Rule::WorkgroupMemory, R"(
Attributions, allocations, globals and the scratch memory of `gpu.all_reduce`
count once for each entry point that reaches them. A packed size over
`maxComputeSharedMemorySize` is an error. One that is over only with std430
padding is a warning, since padding is up to the driver. WebGPU rounds each
variable up to 16 bytes. A dynamic size is undecided.)",
     "", R"(
gpu.module @m {
  gpu.func @k() workgroup(%tile: memref<4097xf32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
})",
     "4097", "4096"},

    {Rule::PrivateMemory, R"(
Each invocation has its own copy of the private variables. WebGPU guarantees
8192 bytes for those at module scope that a shader uses, and as much for those
of each function. Vulkan states no limit, but drivers fail at large sizes, so
there a kernel with more than 15856 bytes in all is undecided. Tables of
constants do not count. On CUDA and ROCm the variables must fit the stack. Work
in smaller tiles, or use a buffer.)",
     "--device=webgpu", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %scratch = memref.alloca() : memref<4096xf32>
    gpu.return
  }
})",
     "4096", "64"},

    {Rule::StageLimit, R"(
Each graphics stage has a limit on the locations of its inputs and outputs, which
counts up to the highest one in use. WebGPU also counts some builtins. The rule
covers a fragment shader's input attachments, what a mesh shader puts out, and
constant offsets in sampling and gathering, which are sure only from -8 to 7.)",
     "", R"(
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @colour {location = 16 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @k() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @k, @colour
})",
     "16", "15"},

    {Rule::MatrixAlignment, R"(
The start and the stride of a cooperative matrix in memory must be multiples of
16 bytes, or of the size of one row or column if that is less. Pad a tile by 16
bytes, not by one element. A start or a stride that only the host or the data
settles is not reported.)",
     "--device=nvidia-rtx5090 "
     "--set=cooperativeMatrixShapes=16x16x16:f16:f16:f16:f16",
     R"(
gpu.module @m {
  gpu.func @k(%in: memref<16x17xf16>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %a = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 17 : index}
        : memref<16x17xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    gpu.return
  }
})",
     "17", "24"},

    {Rule::DispatchCount, R"(
Each axis is held to `maxComputeWorkGroupCount`, which is often 65535. Zero is
legal. Where the count follows from a run-time size, a remark gives the largest
size that fits. `gpu-validate advise` proposes a fold onto the next axis. On
CUDA and ROCm this rule also limits the size of a cluster, which must divide the
group count.)",
     "", launch, "65536", "65535"},

    {Rule::BindingCount, R"(
Each kind of descriptor has a limit, and so has their sum. An array counts by
its length. Core Vulkan guarantees four storage buffers, and `compile` gives
each scalar argument one unless it is told to use push constants. A device with
descriptor indexing allows far more in a set whose layout has the flag
`UPDATE_AFTER_BIND_POOL`, so a count that needs that flag gets only a remark.)",
     "--scalar-arguments=buffers", R"(
gpu.module @m {
  gpu.func @k(%a: f32, %b: f32, %n: index, %x: memref<64xf32>, %y: memref<64xf32>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
})",
     "buffers", "push-constants"},

    {Rule::DescriptorSets, R"(
The highest set number must be below `maxBoundDescriptorSets`, even if lower
sets are unused.)",
     "", R"(
gpu.module @m {
  gpu.func @k(%x: memref<64xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(4, 0)>})
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
})",
     "(4, 0)", "(3, 0)"},

    {Rule::PushConstants, R"(
The size is the offset of the last member plus that member's size, and is held
to `maxPushConstantsSize`.)",
     "", R"(
!block = !spirv.ptr<!spirv.struct<(f32 [128]), Block>, PushConstant>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @params : !block
  spirv.func @k() "None" {
    %params = spirv.mlir.addressof @params : !block
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
})",
     "128", "124"},

    {Rule::BufferRange, R"(
The fixed part of a buffer is held to `maxStorageBufferRange` or
`maxUniformBufferRange`. What a run-time length adds is the host's to check.)",
     "", R"(
gpu.module @m {
  gpu.func @k(%x: memref<33554433xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
})",
     "33554433", "33554432"},

    {Rule::DeviceFeature, R"(
The finding names the Vulkan feature and points at the first value that needs
it. Computing with a type and keeping it in a buffer are separate features. A
host must also enable each feature that the manifest lists.)",
     "", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %epsilon = arith.constant 2.5e-4 : f64
    %twice = arith.addf %epsilon, %epsilon : f64
    gpu.return
  }
})",
     "f64", "f32"},

    {Rule::SPIRVVersion, R"(
Vulkan 1.0 loads SPIR-V 1.0, 1.1 loads 1.3, 1.2 loads 1.5, and 1.3 loads 1.6.
The rule also covers capabilities and extensions that Vulkan never allows, such
as `Kernel` and `Groups`. One that this tool does not know is undecided.)",
     "", R"(
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.func @k() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
})",
     "v1.5", "v1.3"},
};

llvm::ArrayRef<RuleGuide> mlir::gpu_validation::getDeviceGuides() {
  return deviceGuides;
}

//===- ProgramGuides.cpp - Guides to the rules that need no device --------===//

#include "Guides.h"

using namespace mlir::gpu_validation;

static constexpr llvm::StringRef tileKernel = R"(
gpu.module @m {
  gpu.func @k(%cells: memref<64xf32> {gpu_validation.name = "state_out"}) kernel
      attributes {known_block_size = array<i32: 8, 8, 1>} {
    gpu.return
  }
})";

static constexpr RuleGuide programGuides[] = {
    {Rule::NoEntryPoint, R"(
An entry point is a `gpu.func ... kernel`, a `gpu.launch`, a `spirv.EntryPoint`,
or a function with `spirv.entry_point_abi`, `gpu.kernel` or
`gpu_validation.stage`. A dispatch op must name one.)",
     "", R"(
gpu.module @m {
  gpu.func @k() attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
})",
     "@k()", "@k() kernel"},

    {Rule::EntrySignature, R"(
An entry point has a body and no results, and belongs to one stage. A kernel
takes scalars, and memrefs in global memory.)",
     "", R"(
gpu.module @m {
  gpu.func @k(%x: tensor<64xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
})",
     "tensor", "memref"},

    {Rule::UnstructuredControlFlow, R"(
SPIR-V for Vulkan needs structured branches and loops. Write them in the scf
dialect, or run `mlir-opt --lift-cf-to-scf` first. That pass changes only a
`func.func`, so move the blocks of a `gpu.func` to a function that it calls.)",
     "", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    cf.br ^end
  ^end:
    gpu.return
  }
})",
     "    cf.br ^end\n  ^end:\n", ""},

    {Rule::UnsupportedOp, R"(
Every op in a kernel, and in the functions that it reaches, must be one that
`compile` lowers; docs/reference/supported-ops.md lists them. Host code is not judged. A
compiler with lowerings of its own adds ops with the policy's `allow_ops`, and
says what they are with `describe_ops`.)",
     "", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %scratch = memref.alloc() : memref<4xf32>
    gpu.return
  }
})",
     "alloc", "alloca"},

    {Rule::StageOp, R"(
Vertex and fragment entry points have no workgroup memory, workgroup barrier or
compute builtin, and each graphics op or builtin stays in its own stage. A
function is judged under each stage that reaches it.)",
     "--workgroup-size=64", R"(
func.func @k() attributes {gpu_validation.stage = "fragment"} {
  gpu.barrier
  return
})",
     "fragment", "compute"},

    {Rule::HelperFunction, R"(
A called function needs a body, and a signature that can be lowered. With the
policy's `strict_helpers` it also has at most one result and no `gpu.*` op.)",
     "", R"(
gpu.module @m {
  func.func private @helper()
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    func.call @helper() : () -> ()
    gpu.return
  }
})",
     "private @helper()", "private @helper() { return }"},

    {Rule::Recursion, R"(
Vulkan allows no cycle of calls. The message shows the cycle.)",
     "", R"(
gpu.module @m {
  func.func @last() { return }
  func.func @again() {
    func.call @again() : () -> () // the cycle
    return
  }
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    func.call @again() : () -> ()
    gpu.return
  }
})",
     "@again() : () -> () // the cycle", "@last() : () -> ()"},

    {Rule::WorkgroupSizeMismatch, R"(
On Vulkan the size built into the binary wins, so a host that plans for another
leaves output unwritten or overruns it. Every declaration and launch must agree,
with missing axes taken as 1, and so must `known_grid_size` and each launch. A
launch whose size is not known is undecided. On CUDA and ROCm a launch must also
keep the bounds that its kernel is compiled for, such as `nvvm.maxntid`.)",
     "--workgroup-size=16x16", tileKernel, "16x16", "8x8"},

    {Rule::DispatchCoverage, R"(
On each axis, groups times size must reach the problem size. A whole workgroup
beyond it is a warning. A dispatch that folds a long axis onto a later one is
judged by its total, if the kernel reads the later axis.)",
     "--groups=240,134 --problem-size=1920,1080", tileKernel, "134", "135"},

    {Rule::BufferLabel, R"(
A host that finds buffers by the names of bindings cannot have a label that is
reserved, ends in a reserved suffix, or repeats: a binding of that name would
resolve to something else. Nothing is reserved unless the policy says so.)",
     "--reserved-suffix=_out --buffer-label=state --buffer-label=food_out",
     tileKernel, "food_out", "outcome"},

    {Rule::BindingUnresolved, R"(
When the host gives labels, each named binding must be a reserved name, or a
label once one reserved suffix is stripped. A kernel's argument is named by
`gpu_validation.name`.)",
     "--reserved-suffix=_out --buffer-label=food", tileKernel, "food", "state"},

    {Rule::DivergentBarrier, R"(
A workgroup barrier or `gpu.all_reduce` under a condition or loop bound that
varies within the workgroup, or after a return that only some invocations take,
hangs some GPUs. It is an error where two invocations can be shown to differ,
and a warning where that depends on data. Workgroup ids, arguments, loads from
one address and conditions that ranges settle are uniform.)",
     "", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    %bound = arith.constant 63 : index
    %inside = arith.cmpi ult, %id, %bound : index
    scf.if %inside {
      gpu.barrier
    }
    gpu.return
  }
})",
     "63", "64"},

    {Rule::ZeroStep, R"(
A loop whose step folds to zero never ends, and a division by zero is undefined.
Values are folded with the workgroup size, after specialization, and at each
subgroup size of the device. `--spec=ID=subgroup-size` says that a constant
holds the subgroup size.)",
     "--workgroup-size=8", R"(
gpu.module @m {
  gpu.func @k() kernel {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %size = gpu.block_dim x
    %step = arith.divui %size, %c16 : index
    scf.for %row = %c0 to %c16 step %step {
    }
    gpu.return
  }
})",
     "size=8", "size=16"},

    {Rule::SpecializationDefault, R"(
This remark names each constant whose default a pass rests on, since the host
may set another value. Raising the rule makes it an error to leave one unset.)",
     "--raise=specialization-default", R"(
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.SpecConstant @rows spec_id(0) = 4 : i32
  spirv.func @k() "None" {
    %all = spirv.Constant 64 : i32
    %rows = spirv.mlir.referenceof @rows : i32
    %each = spirv.UDiv %all, %rows : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
})",
     "--raise=specialization-default",
     "--raise=specialization-default --spec=rows=8"},
};

llvm::ArrayRef<RuleGuide> mlir::gpu_validation::getProgramGuides() {
  return programGuides;
}

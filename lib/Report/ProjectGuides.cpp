//===- ProjectGuides.cpp - Guides to the rules of the project family ------===//

#include "Guides.h"

using namespace mlir::gpu_validation;

static constexpr llvm::StringLiteral dividesByConstant = R"(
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
})";

static constexpr llvm::StringLiteral clearsWords = R"(
gpu.module @m {
  gpu.func @k(%words: memref<?xi32>, %count: index) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %zero = arith.constant 0 : i32
    %i = gpu.global_id x
    %inside = arith.cmpi ule, %i, %count : index
    scf.if %inside {
      memref.store %zero, %words[%i] : memref<?xi32>
    }
    gpu.return
  }
})";

static constexpr RuleGuide projectGuides[] = {
    {Rule::LayoutMismatch, R"(
The host states an `offset` or a `stride` that the kernel does not have, so the
kernel reads its data from the wrong place. A note shows the kernel's layout
with its padding. A `vec3` is the usual cause, since it is aligned to 16 bytes.)",
     "--assume=stride(arg0)==8", clearsWords, "==8", "==4"},

    {Rule::StrongerCondition, R"(
A host that kept the baseline's conditions may break one of today's, or a
property that the baseline decided is now unproved. Mend the kernel, or mend the
host and write the baseline anew. Here `before.json` is the report on the
passing example.)",
     "--baseline=before.json", clearsWords, "cmpi ule", "cmpi ult"},

    {Rule::NoVariant, R"(
A device needs only one variant of a `one-of` group, and this device fails on
all of them. Their own errors are shown too, and say what a fallback must do
without. docs/project.md explains variants.)",
     "--one-of=tile --spec=rows=0", dividesByConstant, "rows=0", "rows=0,8"},

    {Rule::UnusedVariant, R"(
This remark names a variant of a `one-of` group that no device would choose.
Either it passes on none of them, or each that runs it also runs an earlier
variant. Put the fallbacks last, add the device that the variant is for, or drop
the variant. Raising the rule makes it an error.)",
     "--one-of=tile --spec=rows=8,4 --raise=unused-variant", dividesByConstant,
     "rows=8,4", "rows=8"},

    {Rule::UnusedSetting, R"(
This remark names an exception that matches no finding, a macro for files that
are not built, or a constant in the project file that no binary has. The last is
harmless if an optimizer dropped the constant, since Vulkan ignores its value.
Raising the rule makes it an error, which keeps old exceptions from piling up.)",
     "--raise=unused-setting --silence=workgroup-invocations", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    gpu.return
  }
})",
     "8, 8, 1", "16, 16, 1"},
};

llvm::ArrayRef<RuleGuide> mlir::gpu_validation::getProjectGuides() {
  return projectGuides;
}

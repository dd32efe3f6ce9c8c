// The divisor is rows / 16, so it is zero below 16 rows.

// DEFINE: %{opt} = gpu-validation-opt %s -o /dev/null

// RUN: %{opt} --gpu-validation-pipeline=spec=rows=16 2>&1 | count 0
// RUN: expect-exit 1 %{opt} --gpu-validation-pipeline=spec=3=15 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: expect-exit 1 %{opt} --gpu-validation-verify-hazards=spec=3=16,3=15 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: invocation (0, 0, 0) divides by zero [zero-step]

// The IR keeps its constant.
// RUN: gpu-validation-opt %s -o %t
// RUN: gpu-validation-opt %s --gpu-validation-pipeline=spec=rows=16 | diff %t -

// RUN: expect-exit 1 %{opt} --gpu-validation-pipeline=spec=4=1 2>&1 | FileCheck %s --check-prefix=KEY
// KEY: error: spec names the unknown specialization constant or override '4'; the input has rows (id 3)
// RUN: expect-exit 1 %{opt} --gpu-validation-pipeline=spec=rows 2>&1 | FileCheck %s --check-prefix=FORM
// FORM: error: spec takes ID=VALUE, not 'rows'
// RUN: expect-exit 1 %{opt} --gpu-validation-pipeline=spec=rows=many 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: error: {{.*}}'many'

// RUN: expect-exit 1 %{opt} --gpu-validation-pipeline='device=lavapipe spec=rows=subgroup-size' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ZERO
// RUN: %{opt} --gpu-validation-pipeline='device=apple-m1 set=allowVaryingSubgroupSize=true spec=rows=subgroup-size' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SOME
// SOME: warning: at subgroup sizes 4 and 8 of 'apple-m1', invocation (0, 0, 0) divides by zero [zero-step]

// A nested pass still finds the device on the module around it, and a pass for
// one family still says which size its verdict needs.
// RUN: %{opt} 2>&1 \
// RUN:   --pass-pipeline='builtin.module(gpu-validation-attach-device{device=intel-a770},spirv.module(gpu-validation-verify-hazards{spec=rows=subgroup-size}))' \
// RUN:   | FileCheck %s --check-prefix=REQUIRE

spirv.module Logical GLSL450 {
  spirv.SpecConstant @rows spec_id(3) = 32 : i32
  // REQUIRE: spec.mlir:[[@LINE+1]]:3: remark: the host must require subgroup size 32 for kernel 'k', as 'intel-a770' allows [subgroup-size]
  spirv.func @k() "None" {
    %side = spirv.Constant 16 : i32
    %rows = spirv.mlir.referenceof @rows : i32
    %step = spirv.UDiv %rows, %side : i32
    %each = spirv.UDiv %side, %step : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
}

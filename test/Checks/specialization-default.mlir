// RUN: gpu-validate check %s 2>&1 | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: remark: no loop step or divisor is zero with the default of rows (id 3); check other values with --spec [specialization-default]
// DEFAULT: 1 pass
// RUN: gpu-validate check %s --spec=3=16 --raise=specialization-default
// RUN: expect-exit 1 gpu-validate check %s --raise=specialization-default
// RUN: expect-exit 1 gpu-validate check %s --spec=rows=15 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: invocation (0, 0, 0) divides by zero [zero-step]

// RUN: expect-exit 2 gpu-validate check %s --spec=4=1 2>&1 | FileCheck %s --check-prefix=KEY
// KEY: unknown specialization constant or override '4'; the input has rows (id 3)
// RUN: expect-exit 2 gpu-validate check %s --spec=3=4294967296 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: '4294967296' is no value of the type of rows (id 3)

// RUN: expect-exit 1 gpu-validate check %s --spec=3=subgroup-size --device=lavapipe \
// RUN:   --set=allowVaryingSubgroupSize=true --device=apple-m1 --device=intel-a770 --device=adreno740 2>&1 | FileCheck %s --check-prefix=SIZES
// SIZES: warning: at subgroup sizes 4 and 8 of 'apple-m1', invocation (0, 0, 0) divides by zero
// SIZES: remark: the host must require subgroup size 32 for kernel 'k', as 'intel-a770' allows
// SIZES: k zero-step zero-step? pass pass

spirv.module Logical GLSL450 {
  spirv.SpecConstant @rows spec_id(3) = 32 : i32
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

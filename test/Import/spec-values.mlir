// A module and its binary take the same values.
// RUN: rm -rf %t && gpu-validate compile %s -o %t
// RUN: for input in %s %t/*.spv; do \
// RUN:   for value in 64u 0X40 -1 -2147483648 4294967295; do gpu-validate check $input --spec=0=$value || exit; done; \
// RUN:   for value in 4294967296 -2147483649 1.5 64uu; do expect-exit 2 gpu-validate check $input --spec=0=$value || exit; done; \
// RUN:   gpu-validate check $input --spec=1=TRUE --spec=2=0.5 || exit; \
// RUN:   expect-exit 2 gpu-validate check $input --spec=1=2 || exit; \
// RUN: done

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.SpecConstant @rows spec_id(0) = 32 : i32
  spirv.SpecConstant @wide spec_id(1) = false
  spirv.SpecConstant @scale spec_id(2) = 1.0 : f32
  spirv.func @k() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}

#version 450
// RUN: glslangValidator -V %s -o %t.spv
// RUN: gpu-validate check %t.spv --spec=N=5 --spec=M=4 --strict
// RUN: expect-exit 1 gpu-validate check %t.spv --spec=N=4 --spec=M=4 2>&1 | FileCheck %s -DLENGTH=0
// RUN: expect-exit 1 gpu-validate check %t.spv --spec=N=-1 --spec=M=4 2>&1 | FileCheck %s -DLENGTH=-5
// RUN: gpu-validate import %t.spv --spec=M=5 | FileCheck %s --check-prefix=UNSET
// CHECK: error: an array's length is [[LENGTH]] after specialization, but must be at least 1
// UNSET: "undecided" "an array's length is 0 with the default of N (id 0)
layout(local_size_x = 1) in;
layout(constant_id = 0) const int N = 5;
layout(constant_id = 1) const int M = 4;
shared float tile[N - M];

void main() { tile[gl_LocalInvocationIndex] = 1; }

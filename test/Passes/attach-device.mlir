// RUN: gpu-validation-opt %s --gpu-validation-attach-device='device=desktop set=shaderFloat64=true,{maxComputeWorkGroupSize=4,4,1}' | FileCheck %s
// CHECK: #gpu_validation.device<"desktop", maxComputeWorkGroupSize = [4, 4, 1], shaderFloat64 = true>

// A file's device is kept whole: its name, its figures, and what it leaves open.
// RUN: gpu-validate require %s -o %t.json
// RUN: gpu-validation-opt %s --gpu-validation-attach-device=device=%t.json -o %t.mlir
// RUN: rm %t.json && gpu-validate check %t.mlir | FileCheck %s --check-prefix=FILE
// FILE: 1 kernel on '{{.*}}.json': 1 pass

// RUN: not gpu-validation-opt %s --gpu-validation-attach-device=device=desktpo 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: {{.*}}desktpo{{.*}}desktop

func.func @k() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [512, 1, 1]>} { return }

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{vulkan1.1}}
module attributes {gpu_validation.device = #gpu_validation.device<"vulcan1.1">} {}

// -----
// expected-error @below {{unknown device field 'shaderFloat61'}}
module attributes {gpu_validation.device = #gpu_validation.device<"desktop", shaderFloat61 = true>} {}

// -----
// expected-error @below {{expected a number from 1 to 4294967295, not '0'}}
module attributes {gpu_validation.device = #gpu_validation.device<"desktop", maxComputeWorkGroupInvocations = 0>} {}

// -----
// expected-error @below {{expected three numbers, but got 2}}
module attributes {gpu_validation.device = #gpu_validation.device<"desktop", maxComputeWorkGroupSize = [8, 8]>} {}

// -----
// expected-error @below {{must be a number, a boolean, a string or a list of them}}
module attributes {gpu_validation.device = #gpu_validation.device<"desktop", subgroupSize = 1.5>} {}

// -----
// expected-error @below {{field 'subgroupSize' is given twice}}
module attributes {gpu_validation.device = #gpu_validation.device<"desktop", subgroupSize = 8, subgroupSize = 8>} {}

// -----
// expected-error @below {{'gpu_validation.device' must be a #gpu_validation.device}}
module attributes {gpu_validation.device = "desktop"} {}

// -----
// expected-error @below {{unknown attribute 'gpu_validation.devise'}}
module attributes {gpu_validation.devise} {}

// -----
// expected-error @below {{unknown rule 'zero-stop'; did you mean 'zero-step'?}}
module attributes {gpu_validation.policy = #gpu_validation.policy<silence = ["zero-stop"]>} {}

// -----
// expected-error @below {{a policy's lists hold strings}}
module attributes {gpu_validation.policy = #gpu_validation.policy<reserved_suffixes = [""]>} {}

// -----
// expected-error @below {{must be "vertex", "fragment" or "compute"}}
func.func private @f() attributes {gpu_validation.stage = "pixel"}

// -----
// expected-error @below {{'gpu_validation.name' must be a string}}
func.func private @f(f32 {gpu_validation.name = 1})

// -----
// expected-error @below {{needs one to three axes in each size, but has 4}}
gpu_validation.dispatch groups [1, 1, 1, 1]

// -----
// expected-error @below {{has a negative problem size}}
gpu_validation.dispatch problem_size [-1]

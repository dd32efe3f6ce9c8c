// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-workgroups -o /dev/null

func.func @one() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} { return }

// expected-error @below {{size of 64 x 0 x 1, but y must be at least 1}}
// expected-note @below {{would fit}}
func.func @zero() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 0, 1]>} { return }

// Two negative axes do not make a product that is too large.
// expected-error @below {{size of -64 x -64 x 1, but x must be at least 1}}
// expected-error @below {{size of -64 x -64 x 1, but y must be at least 1}}
// expected-note @below {{would fit}}
func.func @negative() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [-64, -64, 1]>} { return }

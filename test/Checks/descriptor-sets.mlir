// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-resources -o /dev/null

gpu.module @m {
  gpu.func @fits(%a: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(3, 0)>}) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs 5 descriptor sets, but 'vulkan1.1' allows 4}}
  gpu.func @past(%a: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(4, 0)>}) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  // expected-error @below {{needs 4294967296 descriptor sets}}
  gpu.func @wraps(%a: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(4294967295, 0)>}) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}

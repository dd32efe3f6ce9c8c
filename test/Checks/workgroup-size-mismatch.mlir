// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-contracts -o /dev/null

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @short() kernel attributes {known_block_size = array<i32: 8, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8]>} { gpu.return }
    // expected-error @below {{known_block_size gives kernel 'itself' a workgroup size of 8 x 1 x 1, but spirv.entry_point_abi gives 8 x 2 x 1}}
    // expected-note @below {{8 x 2 x 1 is stated here}}
    gpu.func @itself() kernel attributes {known_block_size = array<i32: 8, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2]>} { gpu.return }
    // expected-note @below {{8 x 1 x 1 is stated here}}
    gpu.func @declared() kernel attributes {known_block_size = array<i32: 8, 1, 1>} { gpu.return }
    gpu.func @launched() kernel { gpu.return }
    // expected-note @below {{8 x 1 x 1 is stated here}}
    gpu.func @grid() kernel attributes {known_grid_size = array<i32: 8, 1, 1>} { gpu.return }
  }
  gpu_validation.dispatch @m::@declared workgroup_size [8]
  // expected-error @below {{the launch gives kernel 'declared' a workgroup size of 8 x 8 x 1, but known_block_size gives 8 x 1 x 1}}
  gpu_validation.dispatch @m::@declared workgroup_size [8, 8]

  func.func @host(%n: index) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c9 = arith.constant 9 : index
    // expected-warning @below {{a workgroup size of ? x 1 x 1, which may differ}}
    gpu.launch_func @m::@declared blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
    // expected-note @below {{8 x 1 x 1 is stated here}}
    gpu.launch_func @m::@launched blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
    // expected-error @below {{a workgroup size of 9 x 1 x 1, but another launch gives 8 x 1 x 1}}
    gpu.launch_func @m::@launched blocks in (%c1, %c1, %c1) threads in (%c9, %c1, %c1)
    gpu.launch_func @m::@grid blocks in (%c8, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{a group count of 9 x 1 x 1, but known_grid_size gives 8 x 1 x 1}}
    gpu.launch_func @m::@grid blocks in (%c9, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

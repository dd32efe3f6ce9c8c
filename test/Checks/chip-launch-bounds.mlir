// A launch must keep the bounds that its kernel is compiled for.
// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-pipeline -o /dev/null

// Only the product of nvvm.maxntid counts, and ROCm's attributes do not.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_80">] {
    gpu.func @most() kernel attributes {nvvm.maxntid = array<i32: 128, 1, 1>, rocdl.max_flat_work_group_size = 1} { gpu.return }
    gpu.func @most2() kernel attributes {nvvm.maxntid = array<i32: 128, 1, 1>, rocdl.max_flat_work_group_size = 1} { gpu.return }
    gpu.func @most3() kernel attributes {nvvm.maxntid = array<i32: 128, 1, 1>, rocdl.max_flat_work_group_size = 1} { gpu.return }
    gpu.func @huge() kernel attributes {nvvm.maxntid = array<i32: 2147483647, 2147483647, 2147483647>} { gpu.return }
    gpu.func @exact() kernel attributes {nvvm.reqntid = array<i32: 16, 8>} { gpu.return }
    // expected-note @below {{is stated here}}
    gpu.func @exact2() kernel attributes {nvvm.reqntid = array<i32: 16, 8>} { gpu.return }
    // expected-error @below {{known_block_size gives kernel 'declared' 129 x 1 x 1 invocations, but nvvm.maxntid allows at most 128}}
    gpu.func @declared() kernel attributes {known_block_size = array<i32: 129, 1, 1>, nvvm.maxntid = array<i32: 128>} { gpu.return }
    // With no launch, the bound gives the size.
    gpu.func @alone() kernel attributes {nvvm.reqntid = array<i32: 32>} { gpu.return }
  }
  func.func @host(%n: index) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %c129 = arith.constant 129 : index
    %c1024 = arith.constant 1024 : index
    gpu.launch_func @m::@most blocks in (%c1, %c1, %c1) threads in (%c16, %c8, %c1)
    // expected-error @below {{the launch gives kernel 'most2' 129 x 1 x 1 invocations, but nvvm.maxntid allows at most 128 [workgroup-size-mismatch]}}
    gpu.launch_func @m::@most2 blocks in (%c1, %c1, %c1) threads in (%c129, %c1, %c1)
    // expected-warning @below {{[workgroup-size-unknown]}}
    gpu.launch_func @m::@most3 blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
    gpu.launch_func @m::@huge blocks in (%c1, %c1, %c1) threads in (%c1024, %c1, %c1)
    gpu.launch_func @m::@exact blocks in (%c1, %c1, %c1) threads in (%c16, %c8, %c1)
    // expected-error @below {{a workgroup size of 8 x 16 x 1, but nvvm.reqntid gives 16 x 8 x 1}}
    gpu.launch_func @m::@exact2 blocks in (%c1, %c1, %c1) threads in (%c8, %c16, %c1)
    return
  }
}

// -----

// A kernel that states nothing is compiled for 256 invocations.
module attributes {gpu.container_module} {
  gpu.module @m [#rocdl.target<chip = "gfx942">] {
    gpu.func @plain() kernel attributes {nvvm.maxntid = array<i32: 1>} { gpu.return }
    gpu.func @plain2() kernel attributes {nvvm.maxntid = array<i32: 1>} { gpu.return }
    gpu.func @known() kernel attributes {known_block_size = array<i32: 1024, 1, 1>} { gpu.return }
    gpu.func @most() kernel attributes {rocdl.max_flat_work_group_size = 512 : index} { gpu.return }
    gpu.func @most2() kernel attributes {rocdl.max_flat_work_group_size = 512 : index} { gpu.return }
    gpu.func @range() kernel attributes {rocdl.flat_work_group_size = "64,128"} { gpu.return }
    gpu.func @range2() kernel attributes {rocdl.flat_work_group_size = "64,128"} { gpu.return }
    gpu.func @range3() kernel attributes {rocdl.flat_work_group_size = "64,128"} { gpu.return }
    gpu.func @range4() kernel attributes {rocdl.flat_work_group_size = "64,128"} { gpu.return }
    gpu.func @exact() kernel attributes {rocdl.reqd_work_group_size = array<i32: 512, 1, 1>} { gpu.return }
    // expected-note @below {{is stated here}}
    gpu.func @exact2() kernel attributes {rocdl.reqd_work_group_size = array<i32: 512, 1, 1>} { gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c63 = arith.constant 63 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %c129 = arith.constant 129 : index
    %c256 = arith.constant 256 : index
    %c257 = arith.constant 257 : index
    %c512 = arith.constant 512 : index
    %c513 = arith.constant 513 : index
    %c1024 = arith.constant 1024 : index
    gpu.launch_func @m::@plain blocks in (%c1, %c1, %c1) threads in (%c256, %c1, %c1)
    // expected-error @below {{257 x 1 x 1 invocations, but MLIR compiles a kernel for at most 256 on ROCm}}
    gpu.launch_func @m::@plain2 blocks in (%c1, %c1, %c1) threads in (%c257, %c1, %c1)
    gpu.launch_func @m::@known blocks in (%c1, %c1, %c1) threads in (%c1024, %c1, %c1)
    gpu.launch_func @m::@most blocks in (%c1, %c1, %c1) threads in (%c512, %c1, %c1)
    // expected-error @below {{rocdl.max_flat_work_group_size allows at most 512}}
    gpu.launch_func @m::@most2 blocks in (%c1, %c1, %c1) threads in (%c513, %c1, %c1)
    gpu.launch_func @m::@range blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1)
    gpu.launch_func @m::@range2 blocks in (%c1, %c1, %c1) threads in (%c128, %c1, %c1)
    // expected-error @below {{rocdl.flat_work_group_size asks for at least 64}}
    gpu.launch_func @m::@range3 blocks in (%c1, %c1, %c1) threads in (%c63, %c1, %c1)
    // expected-error @below {{rocdl.flat_work_group_size allows at most 128}}
    gpu.launch_func @m::@range4 blocks in (%c1, %c1, %c1) threads in (%c129, %c1, %c1)
    gpu.launch_func @m::@exact blocks in (%c1, %c1, %c1) threads in (%c512, %c1, %c1)
    // expected-error @below {{but rocdl.reqd_work_group_size gives 512 x 1 x 1}}
    gpu.launch_func @m::@exact2 blocks in (%c1, %c1, %c1) threads in (%c256, %c1, %c1)
    return
  }
}

// -----

// With both makers as targets, the bounds of both hold.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_80">, #rocdl.target<chip = "gfx90a">] {
    gpu.func @k() kernel attributes {nvvm.maxntid = array<i32: 512>} { gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c512 = arith.constant 512 : index
    // expected-error @below {{at most 256 on ROCm}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c512, %c1, %c1)
    return
  }
}

// -----

// A chip lets the launches of one kernel differ.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_80">] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
    return
  }
}

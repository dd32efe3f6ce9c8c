// Clusters of workgroups, on the chips that have them and on those that do not.
// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-pipeline -o /dev/null

// One target without clusters is enough. LLVM ignores a declared size there.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_90">, #nvvm.target<chip = "sm_89">] {
    gpu.func @k() kernel { gpu.return }
    gpu.func @declared() kernel attributes {nvvm.cluster_dim = array<i32: 2, 1, 1>} { gpu.return }
    // expected-error @below {{kernel 'reads' uses clusters of workgroups}}
    gpu.func @reads() kernel { %id = gpu.cluster_id x gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    // expected-error @below {{kernel 'k' is launched in clusters of workgroups, which 'sm_90 and sm_89' lacks}}
    gpu.launch_func @m::@k clusters in (%c2, %c1, %c1) blocks in (%c2, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-warning @below {{is launched in clusters}}
    gpu.launch_func @m::@k clusters in (%c1, %c1, %c1) blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @m::@declared blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @m::@reads blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

// -----

// Eight workgroups are portable, and sixteen are the most.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_90">] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @host(%n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c9 = arith.constant 9 : index
    %c16 = arith.constant 16 : index
    %c17 = arith.constant 17 : index
    %c4294967296 = arith.constant 4294967296 : index
    gpu.launch_func @m::@k clusters in (%c4, %c2, %c1) blocks in (%c4, %c4, %c1) threads in (%c1, %c1, %c1)
    // expected-warning @below {{clusters of 9 x 1 x 1 workgroups, but 'sm_90' guarantees only 8; for more, the host must}}
    gpu.launch_func @m::@k clusters in (%c9, %c1, %c1) blocks in (%c9, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-warning @below {{guarantees only 8}}
    gpu.launch_func @m::@k clusters in (%c16, %c1, %c1) blocks in (%c16, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{clusters of 17 x 1 x 1 workgroups, but 'sm_90' allows 16 [dispatch-count]}}
    gpu.launch_func @m::@k clusters in (%c17, %c1, %c1) blocks in (%c17, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-warning @below {{clusters of ? x 1 x 1 workgroups, but 'sm_90' guarantees only 8}}
    gpu.launch_func @m::@k clusters in (%n, %c1, %c1) blocks in (%c16, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{allows 16}}
    gpu.launch_func @m::@k clusters in (%c4294967296, %c4294967296, %c1) blocks in (%c0, %c0, %c0) threads in (%c1, %c1, %c1)
    // expected-warning @below {{a size below 1}}
    gpu.launch_func @m::@k clusters in (%c0, %c1, %c1) blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{launched with 3 workgroups along y, which is no multiple of the 2 in a cluster}}
    gpu.launch_func @m::@k clusters in (%c2, %c2, %c1) blocks in (%c2, %c3, %c1) threads in (%c1, %c1, %c1)
    %few = arith.remui %n, %c16 : index
    // expected-remark @below {{must be a multiple of the 2 workgroups in a cluster}}
    gpu.launch_func @m::@k clusters in (%c2, %c1, %c1) blocks in (%few, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

// -----

// A declared size holds for every launch.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_90a">] {
    // expected-note @below {{is stated here}}
    gpu.func @k() kernel attributes {nvvm.cluster_dim = array<i32: 4, 1, 1>} { gpu.return }
    gpu.func @few() kernel attributes {nvvm.cluster_max_blocks = 2 : i32} { gpu.return }
    gpu.func @counted() kernel attributes {nvvm.blocksareclusters, nvvm.cluster_dim = array<i32: 4, 1, 1>, nvvm.reqntid = array<i32: 1, 1, 1>} { gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c6 = arith.constant 6 : index
    %c8 = arith.constant 8 : index
    gpu.launch_func @m::@k blocks in (%c8, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{6 workgroups along x, which is no multiple of the 4}}
    gpu.launch_func @m::@k blocks in (%c6, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{a cluster size of 2 x 1 x 1, but nvvm.cluster_dim gives 4 x 1 x 1}}
    gpu.launch_func @m::@k clusters in (%c2, %c1, %c1) blocks in (%c8, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @m::@few clusters in (%c2, %c1, %c1) blocks in (%c6, %c1, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{nvvm.cluster_max_blocks allows 2}}
    gpu.launch_func @m::@few clusters in (%c3, %c1, %c1) blocks in (%c6, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @m::@counted blocks in (%c3, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

// -----

// No source states the most for this chip.
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_120">] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c17 = arith.constant 17 : index
    // expected-warning @below {{guarantees only 8}}
    gpu.launch_func @m::@k clusters in (%c17, %c1, %c1) blocks in (%c17, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

// -----

// This chip of AMD has clusters.
module attributes {gpu.container_module} {
  gpu.module @m [#rocdl.target<chip = "gfx1250">] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c17 = arith.constant 17 : index
    gpu.launch_func @m::@k clusters in (%c4, %c4, %c1) blocks in (%c4, %c4, %c1) threads in (%c1, %c1, %c1)
    // expected-error @below {{'gfx1250' allows 16}}
    gpu.launch_func @m::@k clusters in (%c17, %c1, %c1) blocks in (%c17, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

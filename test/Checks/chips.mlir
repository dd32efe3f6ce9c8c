// A module with a target of CUDA or ROCm is judged for that chip.

// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-pipeline

// Vulkan would refuse the function of f64, the printing, the heap and the blocks.
gpu.module @anything [#nvvm.target<chip = "sm_80">] {
  llvm.func @elsewhere(f32)
  gpu.func @k(%x: f64, %flag: i1) workgroup(%tile: memref<6144xf64, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 16, 1, 64>} {
    %e = math.exp %x : f64
    gpu.printf "%f", %e : f64
    %heap = memref.alloc() : memref<4xf32>
    cf.cond_br %flag, ^end, ^end
  ^end:
    gpu.return
  }
}

// -----

gpu.module @static [#nvvm.target<chip = "sm_90">] {
  // An index takes eight bytes.
  // expected-error @below {{kernel 'k' declares 49160 bytes of static workgroup memory, but 'sm_90' allows 49152; take the rest from 'gpu.dynamic_shared_memory' [workgroup-memory]}}
  gpu.func @k() workgroup(%tile: memref<6145xindex, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} { gpu.return }
  // expected-error @below {{kernel 'deep' needs 65 invocations along z, but 'sm_90' allows 64}}
  // expected-note @below {{would fit}}
  gpu.func @deep() kernel attributes {known_block_size = array<i32: 1, 1, 65>} { gpu.return }
}
gpu.module @lifted [#nvvm.target<chip = "sm_90a">] {
  gpu.func @k() workgroup(%tile: memref<232448xi8, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} { gpu.return }
}
gpu.module @lowered [#nvvm.target<chip = "sm_80">] {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<12289 x f32>
  // expected-error @below {{declares 49156 bytes of static workgroup memory}}
  llvm.func @k() attributes {gpu.kernel, gpu.known_block_size = array<i32: 32, 1, 1>} {
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    llvm.return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_90">] {
    // expected-remark @below {{kernel 'most' needs 232448 bytes of workgroup memory, so its host must opt in to more than 49152 with cuFuncSetAttribute}}
    gpu.func @most() kernel { gpu.return }
    // expected-error @below {{kernel 'over' needs 232449 bytes of workgroup memory, but 'sm_90' allows 232448}}
    gpu.func @over() kernel { gpu.return }
    // expected-warning @below {{an unknown number of bytes of workgroup memory}}
    gpu.func @open() kernel { gpu.return }
  }
  gpu.module @amd [#rocdl.target<chip = "gfx90a">] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @host(%bytes: i32) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %many = arith.constant 2147483647 : index
    %more = arith.constant 2147483648 : index
    %most = arith.constant 232448 : i32
    %over = arith.constant 232449 : i32
    gpu.launch_func @m::@most blocks in (%many, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %most
    // expected-error @below {{needs 2147483648 workgroups along x, but 'sm_90' allows 2147483647}}
    gpu.launch_func @m::@over blocks in (%more, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %over
    gpu.launch_func @m::@open blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %bytes
    gpu.launch_func @amd::@k blocks in (%many, %c1, %c1) threads in (%c2, %c1, %c1)
    // expected-error @below {{needs 4294967296 invocations along x, but 'gfx90a' allows 4294967295}}
    gpu.launch_func @amd::@k blocks in (%more, %c1, %c1) threads in (%c2, %c1, %c1)
    return
  }
}

// -----

// The vendors' ids and barriers are understood.
gpu.module @nvidia [#nvvm.target<chip = "sm_80">] {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = nvvm.read.ptx.sreg.tid.x : i32
    %c32 = arith.constant 32 : i32
    %low = arith.cmpi ult, %id, %c32 : i32
    // expected-note @below {{the two part ways here}}
    scf.if %low {
      // expected-error @below {{invocation (0, 0, 0) waits at this barrier, but invocation (32, 0, 0) does not reach it}}
      nvvm.barrier0
    }
    gpu.return
  }
}
gpu.module @amd [#rocdl.target<chip = "gfx1100">] {
  gpu.func @k(%out: memref<64xi32>) workgroup(%tile: memref<64xi32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = rocdl.workitem.id.x : i32
    %t = arith.index_cast %id : i32 to index
    memref.store %id, %tile[%t] : memref<64xi32, #gpu.address_space<workgroup>>
    amdgpu.lds_barrier
    %first = memref.load %tile[%c0] : memref<64xi32, #gpu.address_space<workgroup>>
    %c1 = arith.constant 1 : i32
    %c64 = arith.constant 64 : i32
    // expected-error @below {{uses a shuffle of width 64, but subgroups on 'gfx1100' have only 32 lanes}}
    // expected-note @below {{invocation (0, 0, 0) runs it}}
    %other, %valid = gpu.shuffle xor %first, %c1, %c64 : i32
    memref.store %other, %out[%t] : memref<64xi32>
    gpu.return
  }
}

// -----

// An index has 64 bits there.
gpu.module @wide [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%out: memref<?xi8>, %x: i8) kernel
      attributes {known_block_size = array<i32: 1024, 1, 1>, known_grid_size = array<i32: 8000000, 1, 1>} {
    %id = gpu.global_id x
    memref.store %x, %out[%id] : memref<?xi8>
    gpu.return
  }
  gpu.func @narrow(%out: memref<?xi8>, %x: i8) kernel
      attributes {known_block_size = array<i32: 1024, 1, 1>, known_grid_size = array<i32: 8000, 1, 1>} {
    %id = gpu.global_id x
    %word = arith.index_cast %id : index to i32
    %pitch = arith.constant 1000 : i32
    %start = arith.muli %word, %pitch : i32
    %place = arith.index_cast %start : i32 to index
    // expected-error @below {{which does not fit in 32 bits [index-overflow]}}
    memref.store %x, %out[%place] : memref<?xi8>
    gpu.return
  }
}

// -----

gpu.module @unknown [#nvvm.target<chip = "sm_999">] {
  // expected-warning @below {{the limits of 'sm_999' are not known, so kernel 'k' was checked against those that its maker's chips usually have; name a similar chip with --device}}
  gpu.func @k() kernel attributes {known_block_size = array<i32: 32, 1, 1>} { gpu.return }
}
gpu.module @both [#rocdl.target<chip = "gfx950">, #rocdl.target<chip = "gfx942">] {
  // expected-error @below {{needs 65537 bytes of workgroup memory, but 'gfx950 and gfx942' allows 65536}}
  gpu.func @k() workgroup(%tile: memref<65537xi8, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
}

// -----

// expected-warning @below {{gpu.binary 'cubin' holds an object that is not SPIR-V for Vulkan, so its kernels are not checked; check the gpu.module before it is serialized [unsupported-op]}}
gpu.binary @cubin [#gpu.object<#nvvm.target, "\7FELF">]

// -----

// expected-error @below {{gpu.binary 'torn' holds SPIR-V that cannot be read:}}
gpu.binary @torn [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>, "\03\02#\07">]

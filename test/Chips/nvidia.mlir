// Each kernel is right, and each barrier, wait or fence that it needs is missed when it is removed.
// RUN: %python %S/Inputs/removals.py %s | FileCheck %s --match-full-lines

!ring = memref<3x64x4xf32, 3>
gpu.module @m [#nvvm.target<chip = "sm_80">] {
  memref.global "private" @ring : !ring
  // A ring of three, whose copies fill up with zeros past the end of the input.
  // CHECK: ring_of_copies: right
  // CHECK-NEXT: without nvgpu.device_async_wait: data-race
  // CHECK-NEXT: without gpu.barrier: data-race
  gpu.func @ring_of_copies(%in: memref<512x4xf32>, %out: memref<512xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c63 = arith.constant 63 : index
    %c512 = arith.constant 512 : index
    %t = gpu.thread_id x
    %ring = memref.get_global @ring : !ring
    %mirror = arith.subi %c63, %t : index
    %first = nvgpu.device_async_copy %in[%t, %c0], %ring[%c0, %t, %c0], 4 : memref<512x4xf32> to !ring
    %group = nvgpu.device_async_create_group %first
    scf.for %i = %c0 to %c8 step %c1 {
      %ahead = arith.addi %i, %c1 : index
      %fill = arith.remui %ahead, %c3 : index
      %from = affine.apply affine_map<(i, t) -> (i * 64 + t)>(%ahead, %t)
      %inside = arith.cmpi ult, %from, %c512 : index
      %count = arith.select %inside, %c4, %c0 : index
      %copy = nvgpu.device_async_copy %in[%from, %c0], %ring[%fill, %t, %c0], 4, %count : memref<512x4xf32> to !ring
      %next = nvgpu.device_async_create_group %copy
      nvgpu.device_async_wait %next {numGroups = 1 : i32}
      gpu.barrier
      %use = arith.remui %i, %c3 : index
      %v = memref.load %ring[%use, %mirror, %c3] : !ring
      %to = affine.apply affine_map<(i, t) -> (i * 64 + t)>(%i, %t)
      memref.store %v, %out[%to] : memref<512xf32>
    }
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  // Lanes do not run in lockstep, and a warp's barrier serves only that warp.
  // CHECK: warp_barrier: right
  // CHECK-NEXT: without nvvm.bar.warp.sync: data-race
  gpu.func @warp_barrier(%out: memref<64xindex>) workgroup(%tile: memref<64xindex, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %all = arith.constant -1 : i32
    %c31 = arith.constant 31 : index
    %t = gpu.thread_id x
    memref.store %t, %tile[%t] : memref<64xindex, 3>
    nvvm.bar.warp.sync %all : i32
    %other = arith.xori %t, %c31 : index
    %v = memref.load %tile[%other] : memref<64xindex, 3>
    memref.store %v, %out[%t] : memref<64xindex>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  // Each warp finds its number by a shuffle, and its elected lane writes its ballot there.
  // CHECK: elected_lane: right
  // CHECK-NEXT: without gpu.barrier: data-race
  gpu.func @elected_lane(%out: memref<64xi32>) workgroup(%slots: memref<2xi32, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %all = arith.constant -1 : i32
    %zero = arith.constant 0 : i32
    %limit = arith.constant 31 : i32
    %lanes = arith.constant 32 : i32
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %id = arith.index_cast %t : index to i32
    %first = nvvm.shfl.sync idx %all, %id, %zero, %limit : i32 -> i32
    %warp = arith.divui %first, %lanes : i32
    %slot = arith.index_cast %warp : i32 to index
    %odd = arith.trunci %id : i32 to i1
    %votes = nvvm.vote.sync ballot %all, %odd -> i32
    %leads = nvvm.elect.sync -> i1
    scf.if %leads {
      memref.store %votes, %slots[%slot] : memref<2xi32, 3>
    }
    gpu.barrier
    %other = arith.xori %slot, %c1 : index
    %v = memref.load %slots[%other] : memref<2xi32, 3>
    memref.store %v, %out[%t] : memref<64xi32>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<16 x array<8 x f16>>
  // Only the first eight lanes of each warp name a row, so the other addresses may be anything.
  // CHECK: stored_tiles: right
  // CHECK-NEXT: without nvvm.barrier0: data-race
  gpu.func @stored_tiles(%x: i32, %out: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %own = affine.apply affine_map<(t) -> (t floordiv 32 * 8 + t mod 32)>(%t)
    %other = affine.apply affine_map<(t) -> (8 - t floordiv 32 * 8 + t mod 32)>(%t)
    %i = arith.index_cast %own : index to i32
    %j = arith.index_cast %other : index to i32
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %to = llvm.getelementptr %tile[%i] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<8 x f16>
    nvvm.stmatrix %to, %x {layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32
    nvvm.barrier0
    %from = llvm.getelementptr %tile[%j] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<8 x f16>
    %v = nvvm.ldmatrix %from {num = 1 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> i32
    memref.store %v, %out[%t] : memref<64xi32>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  // One warp hands a row to the other at a named barrier.
  // CHECK: named_barrier: right
  // CHECK-NEXT: without nvvm.barrier: data-race
  gpu.func @named_barrier(%out: memref<64xindex>) workgroup(%row: memref<32xindex, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = arith.constant 3 : i32
    %both = arith.constant 64 : i32
    %c32 = arith.constant 32 : index
    %t = gpu.thread_id x
    %lane = arith.remui %t, %c32 : index
    %produces = arith.cmpi ult, %t, %c32 : index
    scf.if %produces {
      memref.store %t, %row[%lane] : memref<32xindex, 3>
      nvvm.barrier.arrive id = %id number_of_threads = %both
    } else {
      nvvm.barrier id = %id number_of_threads = %both
      %v = memref.load %row[%lane] : memref<32xindex, 3>
      memref.store %v, %out[%t] : memref<64xindex>
    }
    gpu.return
  }
}

// -----

!bars = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>
gpu.module @m [#nvvm.target<chip = "sm_90">] {
  // CHECK: mbarrier: right
  // CHECK-NEXT: without gpu.barrier: data-race
  // CHECK-NEXT: without nvgpu.mbarrier.try_wait.parity: data-race
  gpu.func @mbarrier(%out: memref<64xindex>) workgroup(%tile: memref<64xindex, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c63 = arith.constant 63 : index
    %c64 = arith.constant 64 : index
    %even = arith.constant false
    %t = gpu.thread_id x
    %bars = nvgpu.mbarrier.create -> !bars
    %leads = arith.cmpi eq, %t, %c0 : index
    nvgpu.mbarrier.init %bars[%c1], %c64, predicate = %leads : !bars
    gpu.barrier
    memref.store %t, %tile[%t] : memref<64xindex, 3>
    %token = nvgpu.mbarrier.arrive %bars[%c1] : !bars -> !nvgpu.mbarrier.token
    nvgpu.mbarrier.try_wait.parity %bars[%c1], %even, %c64 : !bars
    %other = arith.subi %c63, %t : index
    %v = memref.load %tile[%other] : memref<64xindex, 3>
    memref.store %v, %out[%t] : memref<64xindex>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<128 x f32>
  llvm.mlir.global internal @full() {addr_space = 3 : i32} : i64
  // Half the tile comes by a bulk copy, and half by a tensor map whose box is stated. The tile is
  // changed and goes out again. A test that is repeated until it succeeds is a wait.
  // CHECK: bulk_copies: right
  // CHECK-NEXT: without nvvm.barrier0: data-race
  // CHECK-NEXT: without nvvm.fence.proxy: data-race
  // CHECK-NEXT: without nvvm.barrier0: data-race
  // CHECK-NEXT: without nvvm.cp.async.bulk.wait_group: data-race
  // CHECK-NEXT: without any nvvm.barrier0: data-race
  gpu.func @bulk_copies(%in: !llvm.ptr<1>, %map: !llvm.ptr, %out: !llvm.ptr<1>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %true = arith.constant true
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %half = arith.constant 256 : i32
    %whole = arith.constant 512 : i32
    %t = nvvm.read.ptx.sreg.tid.x : i32
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %full = llvm.mlir.addressof @full : !llvm.ptr<3>
    %leads = arith.cmpi eq, %t, %zero : i32
    nvvm.mbarrier.init %full, %one, predicate = %leads : !llvm.ptr<3>, i32, i1
    nvvm.barrier0
    scf.if %leads {
      %low = llvm.addrspacecast %tile : !llvm.ptr<3> to !llvm.ptr<7>
      %high = llvm.getelementptr %low[64] : (!llvm.ptr<7>) -> !llvm.ptr<7>, f32
      nvvm.mbarrier.arrive.expect_tx %full, %whole : !llvm.ptr<3>, i32
      nvvm.cp.async.bulk.shared.cluster.global %low, %in, %full, %half : !llvm.ptr<7>, !llvm.ptr<1>
      nvvm.cp.async.bulk.tensor.shared.cluster.global %high, %map, %full, box[%zero] {gpu_validation.box_bytes = 256} : !llvm.ptr<7>, !llvm.ptr
    }
    scf.while : () -> () {
      %done = nvvm.mbarrier.try_wait %full, %zero : !llvm.ptr<3>, i32 -> i1
      %again = arith.xori %done, %true : i1
      scf.condition(%again)
    } do {
      scf.yield
    }
    %mine = llvm.getelementptr %tile[%t] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f32
    %v = llvm.load %mine : !llvm.ptr<3> -> f32
    %w = arith.negf %v : f32
    llvm.store %w, %mine : f32, !llvm.ptr<3>
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
    nvvm.barrier0
    scf.if %leads {
      nvvm.cp.async.bulk.global.shared.cta %out, %tile, %whole : !llvm.ptr<1>, !llvm.ptr<3>
      nvvm.cp.async.bulk.commit.group
      nvvm.cp.async.bulk.wait_group 0 {read}
      llvm.store %v, %mine : f32, !llvm.ptr<3>
    }
    gpu.return
  }
}

// -----

!tile = memref<64x64xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!operand = !nvgpu.warpgroup.descriptor<tensor = !tile>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
gpu.module @m [#nvvm.target<chip = "sm_90a">] {
  memref.global "private" @a : !tile
  memref.global "private" @b : !tile
  memref.global "private" @c : memref<64x64xf32, 3>
  // The second operand is transposed. Its last piece is written again after the product.
  // CHECK: warpgroup_product: right
  // CHECK-NEXT: without nvvm.fence.proxy: data-race
  // CHECK-NEXT: without gpu.barrier: data-race
  // CHECK-NEXT: without gpu.barrier: data-race
  // CHECK-NEXT: without gpu.barrier: data-race
  // CHECK-NEXT: without any gpu.barrier: data-race
  gpu.func @warpgroup_product(%pointer: !llvm.ptr, %x: vector<32xf16>, %out: memref<128xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c63 = arith.constant 63 : index
    %t = gpu.thread_id x
    %row = affine.apply affine_map<(t) -> (t floordiv 2)>(%t)
    %column = affine.apply affine_map<(t) -> (t mod 2 * 32)>(%t)
    %map = builtin.unrealized_conversion_cast %pointer : !llvm.ptr to !map
    %a = memref.get_global @a : !tile
    %b = memref.get_global @b : !tile
    %c = memref.get_global @c : memref<64x64xf32, 3>
    vector.store %x, %a[%row, %column] : !tile, vector<32xf16>
    vector.store %x, %b[%row, %column] : !tile, vector<32xf16>
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
    gpu.barrier
    %left = nvgpu.warpgroup.generate.descriptor %a, %map : !tile, !map -> !operand
    %right = nvgpu.warpgroup.generate.descriptor %b, %map : !tile, !map -> !operand
    %zeros = nvgpu.warpgroup.mma.init.accumulator -> !sums
    %sums = nvgpu.warpgroup.mma %left, %right, %zeros {transposeB, waitGroup = 0 : i64} : !operand, !operand, !sums -> !sums
    gpu.barrier
    %leads = arith.cmpi eq, %t, %c0 : index
    scf.if %leads {
      %half = vector.extract %x[0] : f16 from vector<32xf16>
      memref.store %half, %b[%c63, %c63] : !tile
    }
    nvgpu.warpgroup.mma.store %sums, %c : !sums to memref<64x64xf32, 3>
    gpu.barrier
    %mirror = arith.subi %c63, %row : index
    %v = memref.load %c[%mirror, %column] : memref<64x64xf32, 3>
    memref.store %v, %out[%t] : memref<128xf32>
    gpu.return
  }
}

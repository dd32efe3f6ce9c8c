// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe

#workgroup = #gpu.address_space<workgroup>
#private = #gpu.address_space<private>
#global = #gpu.address_space<global>
gpu.module @m {
  // RUN: %run %t --kernel dynamic --arg 'f32[3x2x5]:range(30)' --arg 'f32[2x3]:[0] * 6' \
  // RUN:   --expect '1=[a0[i * 10 + j * 5 + 4] for j in range(2) for i in range(3)]'
  gpu.func @dynamic(%in: memref<?x2x?xf32, #global>, %out: memref<?x?xf32, 1>) kernel
      attributes {known_block_size = array<i32: 8, 2, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.thread_id x
    %j = gpu.thread_id y
    %rows = memref.dim %in, %c0 : memref<?x2x?xf32, #global>
    %rank = memref.rank %in : memref<?x2x?xf32, #global>
    %axis = arith.subi %rank, %c1 : index
    %depth = memref.dim %in, %axis : memref<?x2x?xf32, #global>
    %last = arith.subi %depth, %c1 : index
    %inside = arith.cmpi ult, %i, %rows : index
    scf.if %inside {
      %v = memref.load %in[%i, %j, %last] : memref<?x2x?xf32, #global>
      memref.store %v, %out[%j, %i] : memref<?x?xf32, 1>
    }
    gpu.return
  }

  // RUN: %run %t --kernel views --arg 'i32:range(26)' --arg 'i32:[0] * 12' \
  // RUN:   --expect '1=[2 + 12 + r * 4 + c for c in range(4) for r in range(3)]'
  gpu.func @views(%in: memref<24xi32, strided<[1], offset: 2>>, %out: memref<4x3xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %cube = memref.expand_shape %in [[0, 1, 2]] output_shape [2, 3, 4]
        : memref<24xi32, strided<[1], offset: 2>> into memref<2x3x4xi32, strided<[12, 4, 1], offset: 2>>
    %plane = memref.subview %cube[1, 0, 0] [1, 3, 4] [1, 1, 1]
        : memref<2x3x4xi32, strided<[12, 4, 1], offset: 2>> to memref<3x4xi32, strided<[4, 1], offset: 14>>
    %turned = memref.transpose %plane (r, c) -> (c, r)
        : memref<3x4xi32, strided<[4, 1], offset: 14>> to memref<4x3xi32, strided<[1, 4], offset: 14>>
    %aligned = memref.assume_alignment %out, 4 : memref<4x3xi32>
    memref.copy %turned, %aligned : memref<4x3xi32, strided<[1, 4], offset: 14>> to memref<4x3xi32>
    gpu.return
  }

  // RUN: %run %t --kernel metadata --arg 'i32[3x5]:range(15)' --arg 'i32:[0] * 2' --expect '1=[14, 12]'
  gpu.func @metadata(%a: memref<?x?xi32>, %b: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %in, %out = memref.distinct_objects %a, %b : memref<?x?xi32>, memref<2xi32>
    %flat = memref.collapse_shape %in [[0, 1]] : memref<?x?xi32> into memref<?xi32>
    %n = memref.dim %flat, %c0 : memref<?xi32>
    %last = arith.subi %n, %c1 : index
    memref.prefetch %flat[%last], read, locality<3>, data : memref<?xi32>
    %x = memref.load %flat[%last] : memref<?xi32>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %in
        : memref<?x?xi32> -> memref<i32>, index, index, index, index, index
    %column = memref.reinterpret_cast %base to offset: [2], sizes: [%sizes#0], strides: [%strides#0]
        : memref<i32> to memref<?xi32, strided<[?], offset: 2>>
    %y = memref.load %column[%c2] : memref<?xi32, strided<[?], offset: 2>>
    memref.store %x, %out[%c0] : memref<2xi32>
    memref.store %y, %out[%c1] : memref<2xi32>
    gpu.return
  }

  memref.global "private" constant @table : memref<2x2xi32> = dense<[[5, 6], [7, 8]]>
  memref.global "private" @tile : memref<4xi32, #workgroup>
  func.func private @mirrored(%i: index) -> i32 {
    %tile = memref.get_global @tile : memref<4xi32, #workgroup>
    %v = affine.load %tile[3 - symbol(%i)] : memref<4xi32, #workgroup>
    return %v : i32
  }

  // A value passes through each kind of memory, and is mirrored three times.
  // RUN: %run %t --kernel spaces --arg 'i32:[0] * 4' --expect '0=[8, 7, 6, 5]'
  gpu.func @spaces(%out: memref<4xi32>) workgroup(%shared : memref<4xi32, #workgroup>)
      private(%own : memref<i32, #private>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %table = memref.get_global @table : memref<2x2xi32>
    %a = affine.load %table[symbol(%i) floordiv 2, symbol(%i) mod 2] : memref<2x2xi32>
    %tile = memref.get_global @tile : memref<4xi32, #workgroup>
    memref.store %a, %tile[%i] : memref<4xi32, #workgroup>
    gpu.barrier
    %b = func.call @mirrored(%i) : (index) -> i32
    memref.store %b, %shared[%i] : memref<4xi32, #workgroup>
    gpu.barrier
    %c = affine.load %shared[3 - symbol(%i)] : memref<4xi32, #workgroup>
    %heap = memref.alloc() : memref<4xi32, 3>
    memref.store %c, %heap[%i] : memref<4xi32, 3>
    gpu.barrier
    %d = affine.load %heap[3 - symbol(%i)] : memref<4xi32, 3>
    memref.dealloc %heap : memref<4xi32, 3>
    memref.store %d, %own[] : memref<i32, #private>
    %e = memref.alloca_scope -> i32 {
      %slot = memref.alloca() : memref<i32>
      memref.copy %own, %slot : memref<i32, #private> to memref<i32>
      %v = memref.load %slot[] : memref<i32>
      memref.alloca_scope.return %v : i32
    }
    memref.store %e, %out[%i] : memref<4xi32>
    gpu.return
  }

  // RUN: %run %t --kernel dynamic_shared --arg 'f32:range(8)' --arg i32:8 --expect '0=[7 - i + i * 100 for i in range(8)]'
  gpu.func @dynamic_shared(%data: memref<8xf32>, %n: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %i = gpu.thread_id x
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #workgroup>
    %floats = memref.view %bytes[%c0][] : memref<?xi8, #workgroup> to memref<8xf32, #workgroup>
    %ints = memref.view %bytes[%c32][%n] : memref<?xi8, #workgroup> to memref<?xindex, #workgroup>
    %more = memref.alloc(%n) : memref<?xindex, #workgroup>
    %v = memref.load %data[%i] : memref<8xf32>
    %hundreds = affine.apply affine_map<()[i] -> (i * 100)>()[%i]
    memref.store %v, %floats[%i] : memref<8xf32, #workgroup>
    memref.store %i, %ints[%i] : memref<?xindex, #workgroup>
    memref.store %hundreds, %more[%i] : memref<?xindex, #workgroup>
    gpu.barrier
    %x = affine.load %floats[7 - symbol(%i)] : memref<8xf32, #workgroup>
    %j = memref.load %ints[%i] : memref<?xindex, #workgroup>
    %k = memref.load %more[%j] : memref<?xindex, #workgroup>
    %word = arith.index_cast %k : index to i32
    %y = arith.sitofp %word : i32 to f32
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %data[%i] : memref<8xf32>
    gpu.return
  }

  // A vector of three takes as much room as one of four.
  // RUN: %run %t --kernel vector_elements --arg 'f32:range(8)' --expect '0=[0, 1, 4, 3, 16, 25, 36, 7]'
  gpu.func @vector_elements(%data: memref<2xvector<3xf32>>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<2xvector<3xf32>>
    %square = arith.mulf %v, %v : vector<3xf32>
    memref.store %square, %data[%i] : memref<2xvector<3xf32>>
    gpu.return
  }

  // RUN: %run %t --kernel through_buffer --arg 'i32:[0] * 32' --arg 'i32:[0] * 32' --expect '1=range(31, -1, -1)'
  // RUN: spirv-dis %t/through_buffer.spv | FileCheck %s --check-prefix=BARRIER
  // BARRIER: OpDecorate %arg0 Coherent
  // 328 is AcquireRelease, UniformMemory and WorkgroupMemory.
  // BARRIER: OpControlBarrier %uint_2{{.*}} %uint_2{{.*}} %uint_328
  gpu.func @through_buffer(%scratch: memref<32xindex>, %out: memref<32xindex>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %i = gpu.thread_id x
    memref.store %i, %scratch[%i] : memref<32xindex>
    gpu.barrier
    %v = affine.load %scratch[31 - symbol(%i)] : memref<32xindex>
    memref.store %v, %out[%i] : memref<32xindex>
    gpu.return
  }
}

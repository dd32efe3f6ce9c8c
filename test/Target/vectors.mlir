// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe

!ints = memref<?xi32>
!grid = memref<?x?xf32>
gpu.module @m {
  // RUN: %run %t --kernel rearrange --arg 'i32:range(6)' --arg 'i32:[0] * 28' \
  // RUN:   --expect '1=[0, 3, 1, 4, 2, 5,  0, 1, 2, 3, 1, 2,  4, 0, 5,  0, 0, 2, 4, 4, 5,  1, 3, 5,  1, 1, 2, 2]'
  gpu.func @rearrange(%in: !ints, %out: !ints) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %flat = affine.vector_load %in[0] : !ints, vector<6xi32>
    %rows = vector.shape_cast %flat : vector<6xi32> to vector<2x3xi32>
    %turned = vector.transpose %rows, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
    %a = vector.shape_cast %turned : vector<3x2xi32> to vector<6xi32>
    affine.vector_store %a, %out[0] : !ints, vector<6xi32>

    %slice = vector.extract_strided_slice %flat {offsets = [1], sizes = [2], strides = [1]} : vector<6xi32> to vector<2xi32>
    %patched = vector.insert_strided_slice %slice, %rows {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
    %b = vector.shape_cast %patched : vector<2x3xi32> to vector<6xi32>
    affine.vector_store %b, %out[6] : !ints, vector<6xi32>

    %c = vector.shuffle %slice, %flat [6, 2, 7] : vector<2xi32>, vector<6xi32>
    affine.vector_store %c, %out[12] : !ints, vector<3xi32>

    %even, %odd = vector.deinterleave %flat : vector<6xi32> -> vector<3xi32>
    %zero = arith.constant 0 : i32
    %first = gpu.thread_id x
    %one = affine.apply affine_map<()[i] -> (i + 1)>()[%first]
    %row = vector.extract %rows[%one] : vector<3xi32> from vector<2x3xi32>
    %cleared = vector.insert %zero, %row[%first] : i32 into vector<3xi32>
    %d = vector.interleave %even, %cleared : vector<3xi32> -> vector<6xi32>
    affine.vector_store %d, %out[15] : !ints, vector<6xi32>
    affine.vector_store %odd, %out[21] : !ints, vector<3xi32>

    %column = vector.shape_cast %slice : vector<2xi32> to vector<2x1xi32>
    %wide = vector.broadcast %column : vector<2x1xi32> to vector<1x2x2xi32>
    %e = vector.shape_cast %wide : vector<1x2x2xi32> to vector<4xi32>
    affine.vector_store %e, %out[24] : !ints, vector<4xi32>
    gpu.return
  }

  // RUN: %run %t --kernel products --arg 'f32[2x3]:range(6)' --arg 'f32[3x2]:[0] * 6' \
  // RUN:   --expect '1=[6 + 9, 15 + 36, 15 + 36, 51 + 144, 12, 156]'
  gpu.func @products(%in: !grid, %out: !grid) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %a = vector.load %in[%c0, %c0] : !grid, vector<2x3xf32>
    %ones = arith.constant dense<1.0> : vector<2x2xf32>
    %zeros = arith.constant dense<0.0> : vector<2xf32>
    %gram = vector.contract {
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]}
        %a, %a, %ones : vector<2x3xf32>, vector<2x3xf32> into vector<2x2xf32>
    %sums = vector.multi_reduction <add>, %a, %zeros [1] : vector<2x3xf32> to vector<2xf32>
    %outer = vector.outerproduct %sums, %sums, %gram : vector<2xf32>, vector<2xf32>
    vector.store %outer, %out[%c0, %c0] : !grid, vector<2x2xf32>
    %fused = vector.fma %sums, %sums, %sums : vector<2xf32>
    vector.store %fused, %out[%c2, %c0] : !grid, vector<2xf32>
    gpu.return
  }

  // The read is transposed and runs off the edge, and so does the write.
  // RUN: %run %t --kernel transfers --arg 'f32[2x3]:range(6)' --arg 'f32[2x3]:[9] * 6' --expect '1=[1, 4, -1, 2, -1, -1]'
  gpu.func @transfers(%in: !grid, %out: !grid) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %padding = arith.constant -1.0 : f32
    %mask = arith.constant dense<[[true, true], [true, false], [true, true], [true, true]]> : vector<4x2xi1>
    %v = vector.transfer_read %in[%c0, %c1], %padding, %mask {permutation_map = affine_map<(r, c) -> (c, r)>}
        : !grid, vector<2x4xf32>
    vector.transfer_write %v, %out[%c0, %c0] : vector<2x4xf32>, !grid
    gpu.return
  }

  // RUN: %run %t --kernel masks --arg 'i32:range(10, 20)' --arg 'i32:[0] * 8' --arg i32:2 \
  // RUN:   --expect '1=[11, 12, 3, 0, 11, 15, 0, 14]'
  gpu.func @masks(%in: !ints, %out: !ints, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %offsets = arith.constant dense<[1, 0, 3, 2]> : vector<4xi32>
    %from = arith.constant dense<[4, 0, 3, 1000]> : vector<4xi32>
    %two = vector.create_mask %n : vector<4xi1>
    %three = vector.constant_mask [3] : vector<4xi1>
    %a = vector.maskedload %in[%c1], %two, %offsets : !ints, vector<4xi1>, vector<4xi32> into vector<4xi32>
    vector.maskedstore %out[%c0], %three, %a : !ints, vector<4xi1>, vector<4xi32>
    %b = vector.gather %in[%c1][%from], %three, %a : !ints, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    vector.scatter %out[%c4][%offsets], %three, %b : !ints, vector<4xi32>, vector<4xi1>, vector<4xi32>
    gpu.return
  }

  // A vector that SPIR-V lacks goes through a loop and a call.
  // RUN: %run %t --kernel carried --arg 'i32:[0x01020304, 0x05060708]' --expect '0=[0x04080c10, 0x14181c20]'
  func.func private @double(%v: vector<8xi8>) -> vector<8xi8> {
    %r = arith.addi %v, %v : vector<8xi8>
    return %r : vector<8xi8>
  }
  gpu.func @carried(%data: !ints) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %words = affine.vector_load %data[0] : !ints, vector<2xi32>
    %bytes = vector.bitcast %words : vector<2xi32> to vector<8xi8>
    %r = affine.for %i = 0 to 2 iter_args(%v = %bytes) -> vector<8xi8> {
      %next = func.call @double(%v) : (vector<8xi8>) -> vector<8xi8>
      affine.yield %next : vector<8xi8>
    }
    %packed = vector.bitcast %r : vector<8xi8> to vector<2xi32>
    affine.vector_store %packed, %data[0] : !ints, vector<2xi32>
    gpu.return
  }
}

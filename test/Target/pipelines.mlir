// The forms that stock pipelines leave. test/Pipelines runs the pipelines.

// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe

#workgroup = #gpu.address_space<workgroup>
gpu.module @m {
  // Two views of one array of bytes.
  // RUN: %run %t --kernel bytes --arg 'f32:range(8)' --expect '0=[7 - i + (i + 1) % 8 for i in range(8)]'
  gpu.func @bytes(%data: memref<8xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %t = gpu.thread_id x
    %pool = memref.alloc() : memref<64xi8, #workgroup>
    %floats = memref.view %pool[%c0][] : memref<64xi8, #workgroup> to memref<8xf32, #workgroup>
    %words = memref.view %pool[%c32][] : memref<64xi8, #workgroup> to memref<8xi32, #workgroup>
    %x = memref.load %data[%t] : memref<8xf32>
    %n = arith.index_cast %t : index to i32
    memref.store %x, %floats[%t] : memref<8xf32, #workgroup>
    memref.store %n, %words[%t] : memref<8xi32, #workgroup>
    gpu.barrier
    %mirror = affine.apply affine_map<(i) -> (7 - i)>(%t)
    %next = affine.apply affine_map<(i) -> ((i + 1) mod 8)>(%t)
    %y = memref.load %floats[%mirror] : memref<8xf32, #workgroup>
    %m = memref.load %words[%next] : memref<8xi32, #workgroup>
    %z = arith.sitofp %m : i32 to f32
    %sum = arith.addf %y, %z : f32
    memref.store %sum, %data[%t] : memref<8xf32>
    gpu.return
  }

  // RUN: %run %t --kernel rows --arg 'i32:range(6)' --expect '0=[3, 4, 5, 0, 1, 2]'
  gpu.func @rows(%data: memref<2x3xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %both = vector.type_cast %data : memref<2x3xi32> to memref<vector<2x3xi32>>
    %all = memref.load %both[] : memref<vector<2x3xi32>>
    %whole = memref.alloca() : memref<vector<2x3xi32>>
    memref.store %all, %whole[] : memref<vector<2x3xi32>>
    %rows = vector.type_cast %whole : memref<vector<2x3xi32>> to memref<2xvector<3xi32>>
    %first = memref.load %rows[%c0] : memref<2xvector<3xi32>>
    %second = memref.load %rows[%c1] : memref<2xvector<3xi32>>
    vector.store %second, %data[%c0, %c0] : memref<2x3xi32>, vector<3xi32>
    vector.store %first, %data[%c1, %c0] : memref<2x3xi32>, vector<3xi32>
    gpu.return
  }

  // RUN: %run %t --kernel masks --arg 'i32:[5, -2, 7]' --arg 'i32:[0] * 12' \
  // RUN:   --expect '1=[10, -2, 2147483647, 79, 7, -2, 5, 1, 26, -9, 36, 1]'
  gpu.func @masks(%in: memref<3xi32>, %out: memref<12xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %pad = arith.constant 100 : i32
    %one = arith.constant 1 : i32
    %ones = arith.constant dense<1> : vector<4xi32>
    %three = vector.constant_mask [3] : vector<4xi1>
    %none = vector.constant_mask [0] : vector<4xi1>
    %all = vector.constant_mask [4] : vector<4xi1>
    %v = vector.mask %three { vector.transfer_read %in[%c0], %pad : memref<3xi32>, vector<4xi32> }
        : vector<4xi1> -> vector<4xi32>
    %sum = vector.mask %three { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
    %least = vector.mask %three { vector.reduction <minsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
    %empty = vector.mask %none { vector.reduction <minsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
    %dot = vector.mask %three {
      vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                       iterator_types = ["reduction"]} %v, %v, %one : vector<4xi32>, vector<4xi32> into i32
    } : vector<4xi1> -> i32
    %scalars = vector.from_elements %sum, %least, %empty, %dot : vector<4xi32>
    vector.store %scalars, %out[%c0] : memref<12xi32>, vector<4xi32>
    %places = arith.constant dense<[2, 1, 0, 9]> : vector<4xi32>
    %gathered = vector.mask %three {
      vector.gather %in[%c0][%places], %all, %ones : memref<3xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
          into vector<4xi32>
    } : vector<4xi1> -> vector<4xi32>
    vector.store %gathered, %out[%c4] : memref<12xi32>, vector<4xi32>
    %five = vector.extract %v[0] : i32 from vector<4xi32>
    %scaled = vector.mask %three { vector.outerproduct %v, %five, %ones : vector<4xi32>, i32 }
        : vector<4xi1> -> vector<4xi32>
    %same = vector.mask %all { vector.yield %scaled : vector<4xi32> } : vector<4xi1> -> vector<4xi32>
    vector.mask %all { vector.transfer_write %same, %out[%c8] : vector<4xi32>, memref<12xi32> } : vector<4xi1>
    gpu.return
  }

  // Each call has a tile of its own, also through another function.
  func.func @reverse(%x: i32) -> i32 {
    %t = gpu.thread_id x
    %other = affine.apply affine_map<(i) -> (63 - i)>(%t)
    %tile = memref.alloc() : memref<64xi32, #workgroup>
    memref.store %x, %tile[%t] : memref<64xi32, #workgroup>
    gpu.barrier
    %y = memref.load %tile[%other] : memref<64xi32, #workgroup>
    return %y : i32
  }
  func.func @twice(%x: i32) -> i32 {
    %y = func.call @reverse(%x) : (i32) -> i32
    %z = func.call @reverse(%y) : (i32) -> i32
    return %z : i32
  }
  // RUN: %run %t --kernel calls --arg 'i32:range(64)' --expect '0=range(63, -1, -1)'
  // RUN: gpu-validate check %s --device=lavapipe --format=json | FileCheck %s
  // CHECK: "kernel": "calls"
  // CHECK: "workgroup_memory_bytes": 1280,
  gpu.func @calls(%data: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %0 = memref.load %data[%t] : memref<64xi32>
    %1 = func.call @twice(%0) : (i32) -> i32
    %2 = func.call @twice(%1) : (i32) -> i32
    %3 = func.call @reverse(%2) : (i32) -> i32
    memref.store %3, %data[%t] : memref<64xi32>
    gpu.return
  }

  // Widening needs no arithmetic on the narrow type.
  // RUN: %run %t --kernel widened --arg 'i8:[1, -2, 3, -4]' --arg 'i32:[0] * 4' --expect '1=a0'
  gpu.func @widened(%in: memref<1xvector<4xi8>>, %out: memref<4xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %narrow = memref.load %in[%c0] : memref<1xvector<4xi8>>
    %wide = arith.extsi %narrow : vector<4xi8> to vector<4xi32>
    vector.store %wide, %out[%c0] : memref<4xi32>, vector<4xi32>
    gpu.return
  }

  // An atomic on a view of private memory needs no feature for atomics.
  func.func @bump(%cell: memref<1xi64, strided<[1], offset: 1>>, %x: i64) {
    %c0 = arith.constant 0 : index
    %old = memref.atomic_rmw addi %x, %cell[%c0] : (i64, memref<1xi64, strided<[1], offset: 1>>) -> i64
    return
  }
  // RUN: %run %t --kernel own --arg 'i64:[21]' --expect '0=[42]'
  // CHECK: "kernel": "own"
  // CHECK: "features": [
  // CHECK-NEXT: "shaderInt64"{{$}}
  gpu.func @own(%data: memref<1xi64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %cells = memref.alloca() : memref<2xi64>
    %cell = memref.subview %cells[1][1][1] : memref<2xi64> to memref<1xi64, strided<[1], offset: 1>>
    %x = memref.load %data[%c0] : memref<1xi64>
    memref.store %x, %cell[%c0] : memref<1xi64, strided<[1], offset: 1>>
    func.call @bump(%cell, %x) : (memref<1xi64, strided<[1], offset: 1>>, i64) -> ()
    %y = memref.load %cell[%c0] : memref<1xi64, strided<[1], offset: 1>>
    memref.store %y, %data[%c0] : memref<1xi64>
    gpu.return
  }
}

// What the host allocates and the launch captures is a buffer, or else the
// workgroup's own memory. Constants of any kind are compiled in.
// RUN: %run %t --kernel host_kernel --arg 'i64:[0] * 4' --expect '0=[28, 28, 28, 28]'
// CHECK: "kernel": "host_kernel"
// CHECK: "workgroup_size": [
// CHECK-NEXT: 4,
// CHECK: "shaderBufferInt64Atomics"
func.func @host() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %counts = memref.alloca() : memref<4xi64>
  %any = memref.cast %counts : memref<4xi64> to memref<?xi64>
  %n = memref.dim %any, %c0 : memref<?xi64>
  %listed = arith.constant dense_resource<pair> : vector<2xi64>
  %sparse = arith.constant sparse<[[1]], [5]> : vector<2xi64>
  %other = llvm.mlir.constant(20 : i64) : i64
  %pool = memref.alloc() : memref<32xi8, #workgroup>
  %tile = memref.view %pool[%c0][] : memref<32xi8, #workgroup> to memref<4xi64, #workgroup>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %both = arith.addi %listed, %sparse : vector<2xi64>
    %sum = vector.reduction <add>, %both, %other : vector<2xi64> into i64
    memref.store %sum, %tile[%tx] : memref<4xi64, #workgroup>
    gpu.barrier
    %first = memref.load %tile[%c0] : memref<4xi64, #workgroup>
    %old = memref.atomic_rmw addi %first, %counts[%tx] : (i64, memref<4xi64>) -> i64
    gpu.terminator
  }
  return
}

{-# dialect_resources: { builtin: { pair: "0x0800000001000000000000000200000000000000" } } #-}

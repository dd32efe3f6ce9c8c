// What every_scalar_op.py leaves out: several results, mixed operand types, and
// results that a tolerance would hide.
// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe

gpu.module @m {
  // RUN: %run %t --kernel extended --arg 'i32:[-2, 3, 0, 0, 0, 0, 0, 0]' --arg 'i8:[-100, 3, 0, 0]' \
  // RUN:   --expect '0=[-2, 3, -6, -1, -6, 2, 1, 1]' --expect '1=[-44, -2, -44, 1]'
  gpu.func @extended(%words: memref<8xi32>, %bytes: memref<4xi8>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %a = affine.load %words[0] : memref<8xi32>
    %b = affine.load %words[1] : memref<8xi32>
    %s:2 = arith.mulsi_extended %a, %b : i32
    %u:2 = arith.mului_extended %a, %b : i32
    %sum, %overflow = arith.addui_extended %a, %b : i32, i1
    %carry = arith.extui %overflow : i1 to i32
    %all = vector.from_elements %s#0, %s#1, %u#0, %u#1, %sum, %carry : vector<6xi32>
    affine.vector_store %all, %words[2] : memref<8xi32>, vector<6xi32>
    %c = affine.load %bytes[0] : memref<4xi8>
    %d = affine.load %bytes[1] : memref<4xi8>
    %t:2 = arith.mulsi_extended %c, %d : i8
    %v:2 = arith.mului_extended %c, %d : i8
    %small = vector.from_elements %t#0, %t#1, %v#0, %v#1 : vector<4xi8>
    affine.vector_store %small, %bytes[0] : memref<4xi8>, vector<4xi8>
    gpu.return
  }

  // RUN: %run %t --kernel powers --arg 'f32:[-2, 0, 0, 0]' --arg i32:-3 --expect '0=[-0.125, sin(-2), cos(-2), 0]'
  gpu.func @powers(%data: memref<4xf32>, %n: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = affine.load %data[0] : memref<4xf32>
    %p = math.fpowi %x, %n : f32, i32
    %s, %c = math.sincos %x : f32
    %all = vector.from_elements %p, %s, %c : vector<3xf32>
    affine.vector_store %all, %data[0] : memref<4xf32>, vector<3xf32>
    gpu.return
  }

  // Reordered, the first sum would be 1. The next two must keep their digits,
  // and tanh must not overflow. Then come the bits of the zeros.
  // RUN: %run %t --kernel exact --arg 'f32:[1e8, 1, 1e-10, 200, -0.0, 0.0]' --arg 'f32:[9] * 4' --arg 'i32:[9] * 2' \
  // RUN:   --expect '1=[0, 1, 1, 1]' --expect '2=[0, -2 ** 31]' --tolerance 1e-6
  gpu.func @exact(%in: memref<6xf32>, %out: memref<4xf32>, %bits: memref<2xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %v = affine.vector_load %in[0] : memref<6xf32>, vector<6xf32>
    %large, %one, %tiny, %far, %minus, %plus = vector.to_elements %v : vector<6xf32>
    %sum = arith.addf %large, %one : f32
    %lost = arith.subf %sum, %large : f32
    %e = math.expm1 %tiny : f32
    %l = math.log1p %tiny : f32
    %a = arith.divf %e, %tiny : f32
    %b = arith.divf %l, %tiny : f32
    %t = math.tanh %far : f32
    %all = vector.from_elements %lost, %a, %b, %t : vector<4xf32>
    affine.vector_store %all, %out[0] : memref<4xf32>, vector<4xf32>
    %max = arith.maximumf %minus, %plus : f32
    %min = arith.minimumf %plus, %minus : f32
    affine.store %max, %bits[0] : memref<2xf32>
    affine.store %min, %bits[1] : memref<2xf32>
    gpu.return
  }

  // RUN: spirv-dis %t/fast.spv | FileCheck %s --check-prefix=FAST
  // FAST-NOT: NoContraction
  // FAST: OpFMul
  gpu.func @fast(%data: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %data[] : memref<f32>
    %y = arith.mulf %x, %x fastmath<contract> : f32
    memref.store %y, %data[] : memref<f32>
    gpu.return
  }
}

// A device may store 8- and 16-bit values without computing with them.
// RUN: %judge %s %t --device=lavapipe
// RUN: tr -d ' \n' < %t/manifest.json | FileCheck %s

#one = array<i32: 1, 1, 1>
gpu.module @m {
  // CHECK: "name":"halves"{{[^}]*}}"features":["storageBuffer16BitAccess"]
  // RUN: %if lavapipe %{ %run %t --kernel halves --arg 'f16:range(4)' --arg 'f16:range(4)' \
  // RUN:   --expect '0=[0, 2, 4, 6]' --expect '1=[0, 2, 4, 6]' %}
  gpu.func @halves(%flat: memref<4xf16>, %packed: memref<vector<4xf16>>) kernel attributes {known_block_size = #one} {
    %c0 = arith.constant 0 : index
    %a = vector.load %flat[%c0] : memref<4xf16>, vector<4xf16>
    %b = memref.load %packed[] : memref<vector<4xf16>>
    %x = arith.extf %a : vector<4xf16> to vector<4xf32>
    %y = arith.extf %b : vector<4xf16> to vector<4xf32>
    %sum = arith.addf %x, %y : vector<4xf32>
    %c = arith.truncf %sum : vector<4xf32> to vector<4xf16>
    %d = arith.truncf %sum : vector<4xf32> to vector<4xf16>
    vector.store %c, %flat[%c0] : memref<4xf16>, vector<4xf16>
    memref.store %d, %packed[] : memref<vector<4xf16>>
    gpu.return
  }

  // CHECK: "name":"bytes"{{[^}]*}}"features":["storageBuffer8BitAccess"]
  // RUN: %if lavapipe %{ %run %t --kernel bytes --arg 'u8:[200, 0]' --arg i8:1 --expect '0=[200, 144]' %}
  gpu.func @bytes(%data: memref<2xi8>, %flag: memref<i1>) kernel attributes {known_block_size = #one} {
    %a = affine.load %data[0] : memref<2xi8>
    %on = memref.load %flag[] : memref<i1>
    %x = arith.extui %a : i8 to i32
    %shift = arith.extui %on : i1 to i32
    %y = arith.shli %x, %shift : i32
    %b = arith.trunci %y : i32 to i8
    affine.store %b, %data[1] : memref<2xi8>
    gpu.return
  }

  // No buffer lends it the type.
  // CHECK: "name":"rounds"{{[^}]*}}"features":["shaderFloat16"]
  gpu.func @rounds(%data: memref<f32>) kernel attributes {known_block_size = #one} {
    %x = memref.load %data[] : memref<f32>
    %half = arith.truncf %x : f32 to f16
    %y = arith.extf %half : f16 to f32
    memref.store %y, %data[] : memref<f32>
    gpu.return
  }

  // CHECK: "name":"tile"{{[^}]*}}"features":["shaderInt16","storageBuffer16BitAccess"]
  gpu.func @tile(%data: memref<i16>) workgroup(%tile : memref<i16, 3>) kernel attributes {known_block_size = #one} {
    memref.copy %data, %tile : memref<i16> to memref<i16, 3>
    gpu.return
  }
}

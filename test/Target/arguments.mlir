// RUN: %judge %s %t/buffers --device=lavapipe
// RUN: %judge %s %t/pushed --device=lavapipe --scalar-arguments=push-constants
// RUN: tr -d ' \n' < %t/buffers/manifest.json | FileCheck %s --check-prefixes=CHECK,BUFFERS
// RUN: tr -d ' \n' < %t/pushed/manifest.json | FileCheck %s --check-prefixes=CHECK,PUSHED

// DEFINE: %{scalars} = --kernel scalars --arg i8:-3 --arg f64:0.5 --arg i32:1 --arg 'f32:[0] * 3' \
// DEFINE:   --arg f16:4 --arg 'f32:[10, 20]' --expect '3=[0, 0, 31.5]'
// RUN: %if lavapipe %{ %run %t/buffers %{scalars} && %run %t/pushed %{scalars} %}

// CHECK: {"version":1,"kernels":[{"module":"m","name":"scalars","binary":"scalars.spv","entry_point":"scalars",
// CHECK-SAME: "workgroup_size":[1,1,1],"groups":null,"required_subgroup_size":null,
// BUFFERS-SAME: "features":["shaderFloat64","storageBuffer16BitAccess","storageBuffer8BitAccess"],"push_constant_bytes":0,
// BUFFERS-SAME: {"kind":"scalar","argument":0,"type":"i8","set":0,"binding":0},
// BUFFERS-SAME: {"kind":"scalar","argument":2,"type":"i32","set":0,"binding":2},
// BUFFERS-SAME: {"kind":"buffer","argument":3,"set":0,"binding":3,"name":"out"},
// BUFFERS-SAME: {"kind":"extent","argument":3,"dimension":0,"type":"i32","set":0,"binding":6}]
// PUSHED-SAME: "features":["shaderFloat64","storagePushConstant16","storagePushConstant8"],"push_constant_bytes":36,
// PUSHED-SAME: "type":"i8","offset":0},{"kind":"scalar","argument":1,"type":"f64","offset":8},
// PUSHED-SAME: "type":"i32","offset":16},{"kind":"buffer","argument":3,"set":0,"binding":3,"name":"out"},
// PUSHED-SAME: "type":"f16","offset":20},{"kind":"scalar","argument":5,"type":"vector<2xf32>","offset":24},
// PUSHED-SAME: {"kind":"extent","argument":3,"dimension":0,"type":"i32","offset":32}]
gpu.module @m {
  gpu.func @scalars(%a: i8, %b: f64, %on: i1, %out: memref<?xf32> {gpu_validation.name = "out"}, %c: f16, %d: vector<2xf32>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %word = arith.extsi %a : i8 to i32
    %x = arith.sitofp %word : i32 to f32
    %y = arith.truncf %b : f64 to f32
    %z = arith.extf %c : f16 to f32
    %w = vector.reduction <add>, %d : vector<2xf32> into f32
    %all = vector.from_elements %x, %y, %z : vector<3xf32>
    %sum = vector.reduction <add>, %all, %w : vector<3xf32> into f32
    %c0 = arith.constant 0 : index
    %n = memref.dim %out, %c0 : memref<?xf32>
    scf.if %on {
      affine.store %sum, %out[symbol(%n) - 1] : memref<?xf32>
    }
    gpu.return
  }

  // Only a stride is needed, and it follows the highest binding of set 0.
  // CHECK-SAME: "name":"placed"
  // CHECK-SAME: "arguments":[{"kind":"buffer","argument":0,"set":0,"binding":7},{"kind":"buffer","argument":1,"set":2,"binding":0},
  // BUFFERS-SAME: {"kind":"extent","argument":0,"dimension":1,"type":"i32","set":0,"binding":8}]
  // RUN: %if lavapipe %{ %run %t/buffers --kernel placed --arg 'f32[2x3]:range(6)' --arg f32:0 --expect 1=4 %}
  gpu.func @placed(%in: memref<?x?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 7)>},
                   %out: memref<?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(2, 0)>})
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %v = affine.load %in[1, 1] : memref<?x?xf32>
    affine.store %v, %out[0] : memref<?xf32>
    gpu.return
  }
}

// Captures come in order of first use. The host's own `memref.dim` needs no extent.
// CHECK-SAME: "name":"host_kernel"
// CHECK-SAME: "workgroup_size":[2,1,1],"groups":[2,1,1]
// CHECK-SAME: {"kind":"scalar","argument":0,"type":"i32"{{[^}]*}}"location":{"file":"{{[^"]*}}arguments.mlir","line":[[#@LINE+2]],
// RUN: %if lavapipe %{ %run %t/buffers --kernel host_kernel --arg i32:10 --arg 'i32:[0] * 4' --expect '1=[10, 11, 12, 13]' %}
func.func @host(%out: memref<?xindex>, %start: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %sx : index
    %i = arith.addi %base, %tx : index
    %step = arith.muli %i, %c1 : index
    %v = arith.addi %start, %step : index
    memref.store %v, %out[%i] : memref<?xindex>
    gpu.terminator
  }
  %n = memref.dim %out, %c0 : memref<?xindex>
  return %n : index
}

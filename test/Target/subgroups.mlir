// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe --set=minSubgroupSize=4 --set=maxSubgroupSize=16
// DEFINE: %{run} = %run %t --lanes 4 --lanes 8 --lanes 16

gpu.module @m {
  // RUN: %{run} --kernel builtins --arg 'i32:[0] * 128' \
  // RUN:   --expect '0=[x for i in range(32) for x in (i % lanes, i // lanes, lanes, 32 // lanes)]'
  gpu.func @builtins(%out: memref<32xvector<4xindex>>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %i = gpu.thread_id x
    %lane = gpu.lane_id
    %id = gpu.subgroup_id : index
    %size = gpu.subgroup_size : index
    %count = gpu.num_subgroups : index
    %all = vector.from_elements %lane, %id, %size, %count : vector<4xindex>
    memref.store %all, %out[%i] : memref<32xvector<4xindex>>
    gpu.return
  }

  // The last subgroup is partly filled, and two reductions share their slots.
  // RUN: %{run} --kernel all_reduce --arg 'i32:range(1, 22)' --expect '0=[231 + 21 + 1] * 21'
  gpu.func @all_reduce(%data: memref<21xi32>) kernel attributes {known_block_size = array<i32: 21, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<21xi32>
    %sum = gpu.all_reduce add %v uniform {} : (i32) -> i32
    %max = gpu.all_reduce maxsi %v {} : (i32) -> i32
    %min = gpu.all_reduce %v {
    ^body(%a: i32, %b: i32):
      %less = arith.minsi %a, %b : i32
      gpu.yield %less : i32
    } : (i32) -> i32
    %all = vector.from_elements %sum, %max, %min : vector<3xi32>
    %r = vector.reduction <add>, %all : vector<3xi32> into i32
    memref.store %r, %data[%i] : memref<21xi32>
    gpu.return
  }

  // RUN: %{run} --kernel all_reduce_3d --arg 'f32:range(30)' --expect '0=[435] * 30'
  gpu.func @all_reduce_3d(%data: memref<2x3x5xf32>) kernel attributes {known_block_size = array<i32: 5, 3, 2>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %v = memref.load %data[%z, %y, %x] : memref<2x3x5xf32>
    %sum = gpu.all_reduce add %v {} : (f32) -> f32
    memref.store %sum, %data[%z, %y, %x] : memref<2x3x5xf32>
    gpu.return
  }

  // RUN: %{run} --kernel nans --arg 'f32:[1, nan, -3, 2]' --arg 'f32:[0] * 4' --expect '1=[nan, nan, 2, -3]'
  // RUN: %{run} --kernel nans --arg 'f32:[nan] * 4' --arg 'f32:[0] * 4' --expect '1=[nan] * 4'
  // RUN: %{run} --kernel nans --arg 'f32:[-1, -7, -3, -2]' --arg 'f32:[0] * 4' --expect '1=[-1, -7, -1, -7]'
  gpu.func @nans(%in: memref<4xf32>, %out: memref<vector<4xf32>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %in[%i] : memref<4xf32>
    %a = gpu.subgroup_reduce maximumf %v : (f32) -> f32
    %b = gpu.subgroup_reduce minimumf %v uniform : (f32) -> f32
    %c = gpu.subgroup_reduce maxnumf %v : (f32) -> f32
    %d = gpu.subgroup_reduce minnumf %v : (f32) -> f32
    %all = vector.from_elements %a, %b, %c, %d : vector<4xf32>
    memref.store %all, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // Lane k ^ 8 exists only in subgroups of 16.
  // RUN: %{run} --kernel missing_lane --arg 'f32:range(32)' \
  // RUN:   --expect '0=[i ^ 16 if lanes == 16 else -1 for i in range(32)]'
  gpu.func @missing_lane(%data: memref<16xvector<2xf32>>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<16xvector<2xf32>>
    %offset = arith.constant 8 : i32
    %size = gpu.subgroup_size : index
    %width = arith.index_cast %size : index to i32
    %moved, %valid = gpu.shuffle xor %v, %offset, %width : vector<2xf32>
    %none = arith.constant dense<-1.0> : vector<2xf32>
    %r = arith.select %valid, %moved, %none : vector<2xf32>
    memref.store %r, %data[%i] : memref<16xvector<2xf32>>
    gpu.return
  }

  // RUN: %{run} --kernel broadcasts --arg 'i32:range(16)' --arg i32:3 \
  // RUN:   --expect '0=[i // lanes * lanes * 2 + 4 if i % 2 else i for i in range(16)]'
  gpu.func @broadcasts(%data: memref<16xi32>, %lane: i32) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<16xi32>
    %given = gpu.subgroup_broadcast %v, specific_lane %lane : i32
    %odd = arith.trunci %v : i32 to i1
    scf.if %odd {
      %first = gpu.subgroup_broadcast %v, first_active_lane : i32
      %r = arith.addi %given, %first : i32
      memref.store %r, %data[%i] : memref<16xi32>
    }
    gpu.return
  }

  // RUN: %{run} --kernel scan --arg 'i32:[1] * 16' --expect '0=[i % lanes + 1 for i in range(16)]'
  gpu.func @scan(%data: memref<16xi32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %data[%i] : memref<16xi32>
    %r = spirv.GroupNonUniformIAdd <Subgroup> <InclusiveScan> %v {user.note} : i32 -> i32
    memref.store %r, %data[%i] : memref<16xi32>
    gpu.return
  }
}

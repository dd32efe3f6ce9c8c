// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe

gpu.module @m {
  // RUN: %run %t --kernel integers --groups 2 --arg 'i32:[-3, 5, 6, 7]' --arg 'i32:[1, -1, 0, 8, 0, 0, 0, 9, 1, 0]' \
  // RUN:   --expect '1=[31, 4, -1, 8, 7, -3, -3, 5, 630 * 630, None]'
  gpu.func @integers(%in: memref<4xi32>, %out: memref<10xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %in[%i] : memref<4xi32>
    %steps = vector.step : vector<10xindex>
    %at:10 = vector.to_elements %steps : vector<10xindex>
    %0 = memref.atomic_rmw addi %v, %out[%at#0] : (i32, memref<10xi32>) -> i32
    %1 = memref.atomic_rmw andi %v, %out[%at#1] : (i32, memref<10xi32>) -> i32
    %2 = memref.atomic_rmw ori %v, %out[%at#2] : (i32, memref<10xi32>) -> i32
    %3 = memref.atomic_rmw xori %v, %out[%at#3] : (i32, memref<10xi32>) -> i32
    %4 = memref.atomic_rmw maxs %v, %out[%at#4] : (i32, memref<10xi32>) -> i32
    %5 = memref.atomic_rmw maxu %v, %out[%at#5] : (i32, memref<10xi32>) -> i32
    %6 = memref.atomic_rmw mins %v, %out[%at#6] : (i32, memref<10xi32>) -> i32
    %7 = memref.atomic_rmw minu %v, %out[%at#7] : (i32, memref<10xi32>) -> i32
    %8 = memref.atomic_rmw muli %v, %out[%at#8] : (i32, memref<10xi32>) -> i32
    %9 = memref.atomic_rmw assign %v, %out[%at#9] : (i32, memref<10xi32>) -> i32
    gpu.return
  }

  // RUN: %run %t --kernel floats --groups 2 --arg 'f32:[-3, 0.5, 6, 2]' --arg 'f32:[1, 1, 0, 0, nan, nan, 9, 0]' \
  // RUN:   --expect '1=[12, 324, 6, -3, 6, -3, 1.5, 98.5]'
  gpu.func @floats(%in: memref<4xf32>, %out: memref<8xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %v = memref.load %in[%i] : memref<4xf32>
    %fixed = arith.constant 1.5 : f32
    %steps = vector.step : vector<8xindex>
    %at:8 = vector.to_elements %steps : vector<8xindex>
    %0 = memref.atomic_rmw addf %v, %out[%at#0] : (f32, memref<8xf32>) -> f32
    %1 = memref.atomic_rmw mulf %v, %out[%at#1] : (f32, memref<8xf32>) -> f32
    %2 = memref.atomic_rmw maximumf %v, %out[%at#2] : (f32, memref<8xf32>) -> f32
    %3 = memref.atomic_rmw minimumf %v, %out[%at#3] : (f32, memref<8xf32>) -> f32
    %4 = memref.atomic_rmw maxnumf %v, %out[%at#4] : (f32, memref<8xf32>) -> f32
    %5 = memref.atomic_rmw minnumf %v, %out[%at#5] : (f32, memref<8xf32>) -> f32
    %6 = memref.atomic_rmw assign %fixed, %out[%at#6] : (f32, memref<8xf32>) -> f32
    %7 = memref.generic_atomic_rmw %out[%at#7] : memref<8xf32> {
    ^body(%old: f32):
      %new = math.fma %v, %v, %old : f32
      memref.atomic_yield %new : f32
    }
    gpu.return
  }

  // Plain accesses and atomics share the workgroup array.
  // RUN: %run %t --kernel shared --arg 'f32:range(20)' --expect '0=[190] * 20'
  gpu.func @shared(%data: memref<20xf32>) workgroup(%sum : memref<f32, 3>) kernel
      attributes {known_block_size = array<i32: 20, 1, 1>} {
    %i = gpu.thread_id x
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %sum[] : memref<f32, 3>
    gpu.barrier
    %v = memref.load %data[%i] : memref<20xf32>
    %own = memref.alloca() : memref<f32>
    memref.store %v, %own[] : memref<f32>
    %same = memref.atomic_rmw addf %v, %own[] : (f32, memref<f32>) -> f32
    %old = memref.atomic_rmw addf %same, %sum[] : (f32, memref<f32, 3>) -> f32
    gpu.barrier
    %total = memref.load %sum[] : memref<f32, 3>
    memref.store %total, %data[%i] : memref<20xf32>
    gpu.return
  }

  // Each subgroup leaves the loop at another time.
  // RUN: %run %t --kernel uneven --arg i32:0 --expect '0=sum(range(32))'
  gpu.func @uneven(%count: memref<i32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    scf.for %j = %c0 to %i step %c1 {
      %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    }
    gpu.return
  }

  // RUN: %run %t --kernel wide --groups 3 --arg 'i64:1' --arg 'f64:0.25' --expect '0=1 + (12 << 40)' --expect '1=6.25'
  gpu.func @wide(%count: memref<i64>, %sum: memref<f64>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %step = arith.constant 0x10000000000 : i64
    %half = arith.constant 0.5 : f64
    %0 = memref.atomic_rmw addi %step, %count[] : (i64, memref<i64>) -> i64
    %1 = memref.atomic_rmw addf %half, %sum[] : (f64, memref<f64>) -> f64
    gpu.return
  }
}

// RUN: gpu-validation-opt %s --split-input-file --gpu-validation-fit-workgroups 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK <%t

// The default device allows 128 invocations.

// CHECK-LABEL: gpu.func @at_limit
// CHECK-SAME: array<i32: 16, 8, 1>
// CHECK-NEXT: gpu.thread_id x
gpu.module @m {
  gpu.func @at_limit() kernel attributes {known_block_size = array<i32: 16, 8, 1>} {
    %t = gpu.thread_id x
    gpu.return
  }
}

// -----

// 300 has the divisor 100. Every declaration and launch changes with it.
// REMARK: kernel 'divisor' is resized from 300 to 100 to fit 'vulkan1.1'; its group counts are scaled
// CHECK-LABEL: gpu.func @divisor
// CHECK-SAME: known_block_size = array<i32: 100, 1, 1>
// CHECK-SAME: workgroup_size = [100, 1, 1]
// CHECK: %[[ID:.*]] = gpu.global_id x
// CHECK-NOT: gpu.
// CHECK: memref.store %[[ID]], %{{.*}}[%[[ID]]]
// CHECK-LABEL: func.func @host
// CHECK: gpu.launch_func {{.*}} blocks in (%c21, %c1, %c1) threads in (%c100, %c1, %c1)
// CHECK: %[[COUNT:.*]] = arith.muli %arg1, %c3
// CHECK: gpu.launch_func {{.*}} blocks in (%[[COUNT]], %c1, %c1) threads in (%c100
// CHECK: gpu_validation.dispatch @m::@divisor workgroup_size [100, 1, 1] groups [6, 1, 1]
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @divisor(%a: memref<?xindex>) kernel attributes {
        known_block_size = array<i32: 300, 1, 1>,
        spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [300, 1, 1]>} {
      %b = gpu.block_id x
      %d = gpu.block_dim x
      %t = gpu.thread_id x upper_bound 300
      %base = arith.muli %b, %d : index
      %i = arith.addi %base, %t : index
      memref.store %i, %a[%i] : memref<?xindex>
      gpu.return
    }
  }
  func.func @host(%a: memref<?xindex>, %n: index) {
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    %c300 = arith.constant 300 : index
    gpu.launch_func @m::@divisor blocks in (%c7, %c1, %c1) threads in (%c300, %c1, %c1) args(%a: memref<?xindex>)
    gpu.launch_func @m::@divisor blocks in (%n, %c1, %c1) threads in (%c300, %c1, %c1) args(%a: memref<?xindex>)
    return
  }
  gpu_validation.dispatch @m::@divisor workgroup_size [300] groups [2]
}

// -----

// 131 is prime, so its largest divisor that fits is under a subgroup.
// REMARK: kernel 'prime' is resized from 131 to 128 to fit 'vulkan1.1', with a guard
// REMARK-SAME: where the host dispatched n workgroups, it must now dispatch ceil(131 * n / 128) on x
// CHECK-LABEL: gpu.func @prime
// CHECK: scf.if
// CHECK: memref.store
gpu.module @m {
  gpu.func @prime(%a: memref<?xindex>) kernel attributes {known_block_size = array<i32: 131, 1, 1>} {
    %i = gpu.global_id x
    memref.store %i, %a[%i] : memref<?xindex>
    gpu.return
  }
}

// -----

// 32x4 would need 8 * 10000 workgroups on y, so the cut falls on x too.
// CHECK-LABEL: gpu.func @counts
// CHECK-SAME: known_block_size = array<i32: 16, 8, 1>, known_grid_size = array<i32: 10, 40000, 1>
gpu.module @m {
  gpu.func @counts() kernel attributes {
      known_block_size = array<i32: 32, 32, 1>, known_grid_size = array<i32: 5, 10000, 1>} {
    gpu.return
  }
}

// -----

// The called function completes the global index, so the kernel keeps its ids.
// CHECK-LABEL: gpu.func @split_index
// CHECK-SAME: known_block_size = array<i32: 128, 1, 1>
// CHECK-NEXT: gpu.block_id x{{$}}
gpu.module @m {
  func.func @index(%b: index) -> index {
    %d = gpu.block_dim x
    %t = gpu.thread_id x
    %base = arith.muli %b, %d : index
    %i = arith.addi %base, %t : index
    return %i : index
  }
  gpu.func @split_index(%a: memref<?xindex>) kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %b = gpu.block_id x upper_bound 4
    %i = func.call @index(%b) : (index) -> index
    memref.store %i, %a[%i] : memref<?xindex>
    gpu.return
  }
}

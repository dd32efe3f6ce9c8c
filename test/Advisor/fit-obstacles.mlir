// RUN: expect-exit 1 gpu-validate compile %s --fit -o %t 2>&1 | FileCheck %s --implicit-check-not='is resized'

// Each kernel keeps its error, with a note at what prevents the change.

#size = array<i32: 256, 1, 1>
!out = memref<?xindex>

gpu.module @m {
  gpu.func @local(%a: !out) kernel attributes {known_block_size = #size} {
    %t = gpu.thread_id x
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'local' cannot be resized: it uses its position within the workgroup
    memref.store %t, %a[%t] : !out
    gpu.return
  }

  gpu.func @other_factor(%a: !out) kernel attributes {known_block_size = #size} {
    %c255 = arith.constant 255 : index
    %b = gpu.block_id x
    %t = gpu.thread_id x
    %base = arith.muli %b, %c255 : index
    %i = arith.addi %base, %t : index
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'other_factor' cannot be resized: it multiplies the id of its workgroup by a constant
    memref.store %i, %a[%i] : !out
    gpu.return
  }

  gpu.func @origin(%a: !out) kernel attributes {known_block_size = #size} {
    %b = gpu.block_id x
    %d = gpu.block_dim x
    %t = gpu.thread_id x
    %base = arith.muli %b, %d : index
    %i = arith.addi %base, %t : index
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'origin' cannot be resized: it uses the id of its workgroup
    memref.store %base, %a[%i] : !out
    gpu.return
  }

  gpu.func @mixed_axes(%a: !out) kernel attributes {known_block_size = array<i32: 16, 16, 1>} {
    %b = gpu.block_id x
    %d = gpu.block_dim x
    %t = gpu.thread_id y
    %base = arith.muli %b, %d : index
    %i = arith.addi %base, %t : index
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'mixed_axes' cannot be resized
    memref.store %i, %a[%i] : !out
    gpu.return
  }

  gpu.func @count(%a: !out) kernel attributes {known_block_size = #size} {
    %i = gpu.global_id x
    %n = gpu.grid_dim x
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'count' cannot be resized: it uses the number of workgroups
    memref.store %n, %a[%i] : !out
    gpu.return
  }

  func.func @wait() {
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'barrier' cannot be resized: its invocations wait for each other
    gpu.barrier
    return
  }
  gpu.func @barrier() kernel attributes {known_block_size = #size} {
    func.call @wait() : () -> ()
    gpu.return
  }

  gpu.func @memory() kernel attributes {known_block_size = #size} {
    %c0 = arith.constant 0 : index
    // CHECK: :[[#@LINE+1]]:10: note: kernel 'memory' cannot be resized: its invocations share workgroup memory
    %w = memref.alloc() : memref<1xindex, #gpu.address_space<workgroup>>
    memref.store %c0, %w[%c0] : memref<1xindex, #gpu.address_space<workgroup>>
    gpu.return
  }

  gpu.func @lanes(%a: !out) kernel attributes {known_block_size = #size} {
    // CHECK: :[[#@LINE+1]]:10: note: kernel 'lanes' cannot be resized: it depends on how invocations form subgroups
    %l = gpu.lane_id
    memref.store %l, %a[%l] : !out
    gpu.return
  }

  // Other kernels may call this function, so its constant cannot be changed.
  func.func @index() -> index {
    %c256 = arith.constant 256 : index
    %b = gpu.block_id x
    %t = gpu.thread_id x
    %base = arith.muli %b, %c256 : index
    %i = arith.addi %base, %t : index
    return %i : index
  }
  gpu.func @helper(%a: !out) kernel attributes {known_block_size = #size} {
    %i = func.call @index() : () -> index
    // CHECK: :[[#@LINE+1]]:5: note: kernel 'helper' cannot be resized: it multiplies the id of its workgroup by a constant
    memref.store %i, %a[%i] : !out
    gpu.return
  }

  // The program does not show which of the two buffers is written.
  gpu.func @unfollowed(%a: !out, %b: !out) kernel attributes {known_block_size = #size} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %isFirst = arith.cmpi eq, %t, %c0 : index
    %chosen = arith.select %isFirst, %a, %b : !out
    // CHECK: note: kernel 'unfollowed' cannot be resized
    memref.store %c0, %chosen[%c0] : !out
    gpu.return
  }

  gpu.func @crowded() kernel attributes {known_block_size = #size} { gpu.return }
  gpu.func @disputed() kernel attributes {known_block_size = #size} { gpu.return }
}

// CHECK: :[[#@LINE+1]]:1: note: kernel 'crowded' cannot be resized: smaller workgroups would take this group count over
gpu_validation.dispatch @m::@crowded groups [32768]
// CHECK: :[[#@LINE+1]]:1: note: kernel 'disputed' cannot be resized: this launch is not known to have the size 256
gpu_validation.dispatch @m::@disputed workgroup_size [64]

// A tone curve that each workgroup first copies into workgroup memory.
// class: tone-mapping
// extent: side * side
// problem: extent
gpu.module @kernels {
  gpu.func @tone_table(
      %in: memref<?xf32>, %curve: memref<4096xf32>, %out: memref<?xf32>)
      workgroup(%table: memref<4096xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?xf32>
    %entries = arith.constant 4096 : index
    %last = arith.constant 4095 : index
    %scale = arith.constant 4095.0 : f32
    %local = gpu.thread_id x
    %size = gpu.block_dim x
    scf.for %i = %local to %entries step %size {
      %entry = memref.load %curve[%i] : memref<4096xf32>
      memref.store %entry, %table[%i] : memref<4096xf32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %v = memref.load %in[%x] : memref<?xf32>
      %scaled = arith.mulf %v, %scale : f32
      %whole = arith.fptoui %scaled : f32 to i32
      %index = arith.index_castui %whole : i32 to index
      %at = arith.minui %index, %last : index
      %r = memref.load %table[%at] : memref<4096xf32, #gpu.address_space<workgroup>>
      memref.store %r, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

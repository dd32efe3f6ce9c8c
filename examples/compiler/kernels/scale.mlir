gpu.module @kernels {
  gpu.func @scale(%data: memref<4096xf32>, %factor: f32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.global_id x
    %value = memref.load %data[%i] : memref<4096xf32>
    %scaled = arith.mulf %value, %factor : f32
    memref.store %scaled, %data[%i] : memref<4096xf32>
    gpu.return
  }
}

// The first is too wide for core Vulkan. The second needs f64: größe.
gpu.module @m {
  gpu.func @wide(%out: memref<256xf32>) kernel attributes {known_block_size = array<i32: 16, 16, 1>} {
    gpu.return
  }
  gpu.func @precise(%out: memref<64xf64>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    %half = arith.constant 0.5 : f64
    memref.store %half, %out[%id] : memref<64xf64>
    gpu.return
  }
}

// A three-tap horizontal blur of a 256 x 256 image, in tiles of 16 x 16.
gpu.module @kernels {
  gpu.func @blur(%in: memref<256x258xf32>, %out: memref<256x256xf32>) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>,
                  known_grid_size = array<i32: 16, 16, 1>} {
    %c1 = arith.constant 1 : index
    %third = arith.constant 0.333333343 : f32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %x1 = arith.addi %x, %c1 : index
    %x2 = arith.addi %x1, %c1 : index
    %left = memref.load %in[%y, %x] : memref<256x258xf32>
    %middle = memref.load %in[%y, %x1] : memref<256x258xf32>
    %right = memref.load %in[%y, %x2] : memref<256x258xf32>
    %two = arith.addf %left, %middle : f32
    %three = arith.addf %two, %right : f32
    %mean = arith.mulf %three, %third : f32
    memref.store %mean, %out[%y, %x] : memref<256x256xf32>
    gpu.return
  }
}

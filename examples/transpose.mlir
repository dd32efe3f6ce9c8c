// Transposes a 1024 x 1024 matrix of halves, in tiles of 32 x 32.
gpu.module @kernels {
  gpu.func @transpose(%in: memref<1024x1024xf16>, %out: memref<1024x1024xf16>)
      workgroup(%tile: memref<32x33xf16, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 32, 32, 1>,
                  known_grid_size = array<i32: 32, 32, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = gpu.global_id x
    %row = gpu.global_id y
    %read = memref.load %in[%row, %column] : memref<1024x1024xf16>
    memref.store %read, %tile[%y, %x] : memref<32x33xf16, #gpu.address_space<workgroup>>
    gpu.barrier

    %c32 = arith.constant 32 : index
    %groupX = gpu.block_id x
    %groupY = gpu.block_id y
    %top = arith.muli %groupX, %c32 : index
    %left = arith.muli %groupY, %c32 : index
    %outRow = arith.addi %top, %y : index
    %outColumn = arith.addi %left, %x : index
    %turned = memref.load %tile[%x, %y] : memref<32x33xf16, #gpu.address_space<workgroup>>
    memref.store %turned, %out[%outRow, %outColumn] : memref<1024x1024xf16>
    gpu.return
  }
}

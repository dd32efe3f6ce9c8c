// Multiplies a buffer of any length by a factor.
gpu.module @kernels {
  gpu.func @scale(%data: memref<?xi32>, %factor: i32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %length = memref.dim %data, %c0 : memref<?xi32>
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %length : index
    scf.if %inside {
      %x = memref.load %data[%i] : memref<?xi32>
      %y = arith.muli %x, %factor : i32
      memref.store %y, %data[%i] : memref<?xi32>
    }
    gpu.return
  }
}

// Scales an image whose rows are numbered by x.
// extent: side
// problem: extent, extent
gpu.module @kernels {
  gpu.func @column_major(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %gain = arith.constant 1.25 : f32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %v = memref.load %in[%x, %y] : memref<?x?xf32>
      %r = arith.mulf %v, %gain : f32
      memref.store %r, %out[%x, %y] : memref<?x?xf32>
    }
    gpu.return
  }
}

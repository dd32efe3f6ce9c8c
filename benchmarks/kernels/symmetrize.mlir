// The mean of a matrix and its transpose, stored by columns.
// extent: side
// problem: extent, extent
gpu.module @kernels {
  gpu.func @symmetrize(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %half = arith.constant 0.5 : f32
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %a = memref.load %in[%y, %x] : memref<?x?xf32>
      %b = memref.load %in[%x, %y] : memref<?x?xf32>
      %sum = arith.addf %a, %b : f32
      %mean = arith.mulf %sum, %half : f32
      memref.store %mean, %out[%x, %y] : memref<?x?xf32>
    }
    gpu.return
  }
}

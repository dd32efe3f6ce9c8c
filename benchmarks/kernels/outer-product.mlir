// The product of a column and a row, which writes far more than it reads.
// extent: side
// problem: extent, extent
// held out
gpu.module @kernels {
  gpu.func @outer_product(
      %a: memref<?xf32>, %b: memref<?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %a, %c0 : memref<?xf32>
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %av = memref.load %a[%y] : memref<?xf32>
      %bv = memref.load %b[%x] : memref<?xf32>
      %r = arith.mulf %av, %bv : f32
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

// Halves an image by averaging blocks of 2 x 2 pixels.
// class: image-2d
// extent: side
// problem: extent // 2, extent // 2
gpu.module @kernels {
  gpu.func @downsample(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %quarter = arith.constant 0.25 : f32
    %half = arith.divui %n, %c2 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %half : index
    scf.if %inside {
      %x0 = arith.muli %x, %c2 : index
      %y0 = arith.muli %y, %c2 : index
      %x1 = arith.addi %x0, %c1 : index
      %y1 = arith.addi %y0, %c1 : index
      %a = memref.load %in[%y0, %x0] : memref<?x?xf32>
      %b = memref.load %in[%y0, %x1] : memref<?x?xf32>
      %c = memref.load %in[%y1, %x0] : memref<?x?xf32>
      %d = memref.load %in[%y1, %x1] : memref<?x?xf32>
      %ab = arith.addf %a, %b : f32
      %cd = arith.addf %c, %d : f32
      %sum = arith.addf %ab, %cd : f32
      %r = arith.mulf %sum, %quarter : f32
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

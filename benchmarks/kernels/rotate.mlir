// Turns an image by a quarter and lays it over another.
// extent: side
// problem: extent, extent
gpu.module @kernels {
  gpu.func @rotate(
      %in: memref<?x?xf32>, %back: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %column = arith.subi %last, %y : index
      %turned = memref.load %in[%x, %column] : memref<?x?xf32>
      %behind = memref.load %back[%y, %x] : memref<?x?xf32>
      %r = arith.maxnumf %turned, %behind : f32
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

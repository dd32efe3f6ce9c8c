// The brightest of each pixel and the four below it.
// class: image-2d
// extent: side
// problem: extent, extent
gpu.module @kernels {
  gpu.func @dilate(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %black = arith.constant 0.0 : f32
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %brightest = scf.for %k = %c0 to %c5 step %c1 iter_args(%most = %black) -> f32 {
        %below = arith.addi %y, %k : index
        %row = arith.minui %below, %last : index
        %pixel = memref.load %in[%row, %x] : memref<?x?xf32>
        %next = arith.maxnumf %most, %pixel : f32
        scf.yield %next : f32
      }
      memref.store %brightest, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

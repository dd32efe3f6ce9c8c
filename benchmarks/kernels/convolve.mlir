// A 5 x 5 convolution, clamped at the far edges.
// class: convolution
// extent: side
// problem: extent, extent
gpu.module @kernels {
  gpu.func @convolve(
      %in: memref<?x?xf32>, %taps: memref<5x5xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %zero = arith.constant 0.0 : f32
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %r = scf.for %j = %c0 to %c5 step %c1 iter_args(%rows = %zero) -> f32 {
        %down = arith.addi %y, %j : index
        %row = arith.minui %down, %last : index
        %more = scf.for %i = %c0 to %c5 step %c1 iter_args(%sum = %rows) -> f32 {
          %right = arith.addi %x, %i : index
          %column = arith.minui %right, %last : index
          %v = memref.load %in[%row, %column] : memref<?x?xf32>
          %tap = memref.load %taps[%j, %i] : memref<5x5xf32>
          %next = math.fma %v, %tap, %sum : f32
          scf.yield %next : f32
        }
        scf.yield %more : f32
      }
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

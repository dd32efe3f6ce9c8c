// One pass of a separable blur, which writes its rows as columns.
// extent: side
// problem: extent, extent
// held out
gpu.module @kernels {
  gpu.func @blur_and_turn(
      %in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    %zero = arith.constant 0.0 : f32
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %r = scf.for %k = %c0 to %c9 step %c1 iter_args(%sum = %zero) -> f32 {
        %right = arith.addi %x, %k : index
        %column = arith.minui %right, %last : index
        %v = memref.load %in[%y, %column] : memref<?x?xf32>
        %next = arith.addf %sum, %v : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%x, %y] : memref<?x?xf32>
    }
    gpu.return
  }
}

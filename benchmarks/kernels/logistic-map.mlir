// Much arithmetic on each pixel: 256 steps of the logistic map.
// extent: side // 2
// problem: extent, extent
// held out
gpu.module @kernels {
  gpu.func @logistic_map(
      %in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %c256 = arith.constant 256 : index
    %one = arith.constant 1.0 : f32
    %rate = arith.constant 3.75 : f32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %start = memref.load %in[%y, %x] : memref<?x?xf32>
      %r = scf.for %k = %c0 to %c256 step %c1 iter_args(%v = %start) -> f32 {
        %rest = arith.subf %one, %v : f32
        %product = arith.mulf %v, %rest : f32
        %next = arith.mulf %product, %rate : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

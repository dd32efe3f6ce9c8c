// One invocation finds the variance of each column.
// extent: side
// problem: extent
// held out
gpu.module @kernels {
  gpu.func @column_variance(
      %in: memref<?x?xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %sums:2 = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero, %squares = %zero) -> (f32, f32) {
        %v = memref.load %in[%k, %x] : memref<?x?xf32>
        %next_sum = arith.addf %sum, %v : f32
        %next_squares = math.fma %v, %v, %squares : f32
        scf.yield %next_sum, %next_squares : f32, f32
      }
      %whole = arith.index_castui %n : index to i32
      %count = arith.uitofp %whole : i32 to f32
      %mean = arith.divf %sums#0, %count : f32
      %mean_square = arith.divf %sums#1, %count : f32
      %squared_mean = arith.mulf %mean, %mean : f32
      %r = arith.subf %mean_square, %squared_mean : f32
      memref.store %r, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

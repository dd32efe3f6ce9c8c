// One invocation writes the running sums of each row.
// extent: side // 2
// problem: extent
// held out
gpu.module @kernels {
  gpu.func @row_scan(
      %in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
        %v = memref.load %in[%x, %k] : memref<?x?xf32>
        %next = arith.addf %sum, %v : f32
        memref.store %next, %out[%x, %k] : memref<?x?xf32>
        scf.yield %next : f32
      }
    }
    gpu.return
  }
}

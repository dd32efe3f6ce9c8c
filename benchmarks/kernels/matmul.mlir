// A matrix product with one invocation for each element and no tiling.
// extent: side // 4
// problem: extent, extent
gpu.module @kernels {
  gpu.func @matmul(
      %a: memref<?x?xf32>, %b: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %a, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %r = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
        %av = memref.load %a[%y, %k] : memref<?x?xf32>
        %bv = memref.load %b[%k, %x] : memref<?x?xf32>
        %next = math.fma %av, %bv, %sum : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

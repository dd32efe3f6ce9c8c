// One step towards all shortest paths, in which x chooses the row.
// extent: side // 8
// problem: extent, extent
// held out
gpu.module @kernels {
  gpu.func @shortest_paths(
      %in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %direct = memref.load %in[%x, %y] : memref<?x?xf32>
      %r = scf.for %k = %c0 to %n step %c1 iter_args(%best = %direct) -> f32 {
        %there = memref.load %in[%x, %k] : memref<?x?xf32>
        %onward = memref.load %in[%k, %y] : memref<?x?xf32>
        %length = arith.addf %there, %onward : f32
        %next = arith.minnumf %best, %length : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%x, %y] : memref<?x?xf32>
    }
    gpu.return
  }
}

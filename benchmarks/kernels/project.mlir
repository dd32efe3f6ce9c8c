// The brightest voxel along each ray through a volume.
// extent: round(side ** (2 / 3)) // 16 * 16
// problem: extent, extent
// held out
gpu.module @kernels {
  gpu.func @project(
      %in: memref<?x?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?x?xf32>
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %r = scf.for %k = %c0 to %n step %c1 iter_args(%most = %zero) -> f32 {
        %v = memref.load %in[%y, %k, %x] : memref<?x?x?xf32>
        %next = arith.maxnumf %most, %v : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

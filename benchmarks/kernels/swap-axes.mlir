// Exchanges the outermost and the innermost axis of a volume.
// extent: round(side ** (2 / 3)) // 16 * 16
// problem: extent, extent, extent
// held out
gpu.module @kernels {
  gpu.func @swap_axes(
      %in: memref<?x?x?xf32>, %out: memref<?x?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?x?xf32>
    %x = gpu.global_id x
    %y = gpu.global_id y
    %z = gpu.global_id z
    %far = arith.maxui %x, %y : index
    %farthest = arith.maxui %far, %z : index
    %inside = arith.cmpi ult, %farthest, %n : index
    scf.if %inside {
      %v = memref.load %in[%x, %y, %z] : memref<?x?x?xf32>
      memref.store %v, %out[%z, %y, %x] : memref<?x?x?xf32>
    }
    gpu.return
  }
}

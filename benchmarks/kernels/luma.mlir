// The luma of interleaved RGB pixels.
// class: color-conversion
// extent: side * side // 4
// problem: extent
gpu.module @kernels {
  gpu.func @luma(%rgb: memref<?x3xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %rgb, %c0 : memref<?x3xf32>
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %kr = arith.constant 0.2126 : f32
    %kg = arith.constant 0.7152 : f32
    %kb = arith.constant 0.0722 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %r = memref.load %rgb[%x, %c0] : memref<?x3xf32>
      %g = memref.load %rgb[%x, %c1] : memref<?x3xf32>
      %b = memref.load %rgb[%x, %c2] : memref<?x3xf32>
      %red = arith.mulf %r, %kr : f32
      %sum = math.fma %g, %kg, %red : f32
      %luma = math.fma %b, %kb, %sum : f32
      memref.store %luma, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

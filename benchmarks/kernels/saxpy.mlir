// out = 2 * a + b.
// class: buffer-1d
// extent: side * side
// problem: extent
gpu.module @kernels {
  gpu.func @saxpy(
      %a: memref<?xf32>, %b: memref<?xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %a, %c0 : memref<?xf32>
    %two = arith.constant 2.0 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %av = memref.load %a[%x] : memref<?xf32>
      %bv = memref.load %b[%x] : memref<?xf32>
      %r = math.fma %two, %av, %bv : f32
      memref.store %r, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

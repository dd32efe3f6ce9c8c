// The pull on each of some bodies on a line, from all the others.
// extent: side * 4
// problem: extent
// held out
gpu.module @kernels {
  gpu.func @n_body(
      %place: memref<?xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %place, %c0 : memref<?xf32>
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %soft = arith.constant 0.125 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %own = memref.load %place[%x] : memref<?xf32>
      %r = scf.for %k = %c0 to %n step %c1 iter_args(%pull = %zero) -> f32 {
        %other = memref.load %place[%k] : memref<?xf32>
        %distance = arith.subf %other, %own : f32
        %square = math.fma %distance, %distance, %soft : f32
        %inverse = math.rsqrt %square : f32
        %next = math.fma %distance, %inverse, %pull : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

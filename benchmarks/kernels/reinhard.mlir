// Reinhard's tone curve, then a gamma.
// class: tone-mapping
// extent: side * side
// problem: extent
gpu.module @kernels {
  gpu.func @reinhard(%in: memref<?xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?xf32>
    %one = arith.constant 1.0 : f32
    %gamma = arith.constant 0.4545 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %v = memref.load %in[%x] : memref<?xf32>
      %sum = arith.addf %v, %one : f32
      %mapped = arith.divf %v, %sum : f32
      %log = math.log %mapped : f32
      %scaled = arith.mulf %log, %gamma : f32
      %r = math.exp %scaled : f32
      memref.store %r, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

// A gated activation: each value times its sigmoid, times a gate.
// class: buffer-1d
// extent: side * side
// problem: extent
gpu.module @kernels {
  gpu.func @gated(%in: memref<?xf32>, %gate: memref<?xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32
    %n = memref.dim %in, %c0 : memref<?xf32>
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %in[%i] : memref<?xf32>
      %g = memref.load %gate[%i] : memref<?xf32>
      %negated = arith.negf %v : f32
      %power = math.exp %negated : f32
      %divisor = arith.addf %one, %power : f32
      %active = arith.divf %v, %divisor : f32
      %r = arith.mulf %active, %g : f32
      memref.store %r, %out[%i] : memref<?xf32>
    }
    gpu.return
  }
}

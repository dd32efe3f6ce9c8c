// A filter of 32 taps along a signal.
// extent: side * side // 4
// problem: extent
// held out
gpu.module @kernels {
  gpu.func @fir(
      %in: memref<?xf32>, %taps: memref<?xf32>, %out: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?xf32>
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %zero = arith.constant 0.0 : f32
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %r = scf.for %k = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
        %ahead = arith.addi %x, %k : index
        %at = arith.minui %ahead, %last : index
        %v = memref.load %in[%at] : memref<?xf32>
        %tap = memref.load %taps[%k] : memref<?xf32>
        %next = math.fma %v, %tap, %sum : f32
        scf.yield %next : f32
      }
      memref.store %r, %out[%x] : memref<?xf32>
    }
    gpu.return
  }
}

// For each pixel, the least sum of absolute differences between its 4 x 4 block
// and eight shifted blocks of another frame.
// class: motion-estimation
// extent: side // 2
// problem: extent, extent
gpu.module @kernels {
  gpu.func @block_match(
      %now: memref<?x?xf32>, %before: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %now, %c0 : memref<?x?xf32>
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %zero = arith.constant 0.0 : f32
    %most = arith.constant 65504.0 : f32
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %far = arith.maxui %x, %y : index
    %inside = arith.cmpi ult, %far, %n : index
    scf.if %inside {
      %r = scf.for %shift = %c0 to %c8 step %c1 iter_args(%best = %most) -> f32 {
        %sad = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %zero) -> f32 {
          %j = arith.divui %k, %c4 : index
          %i = arith.remui %k, %c4 : index
          %down = arith.addi %y, %j : index
          %right = arith.addi %x, %i : index
          %moved = arith.addi %right, %shift : index
          %row = arith.minui %down, %last : index
          %column = arith.minui %right, %last : index
          %source = arith.minui %moved, %last : index
          %a = memref.load %now[%row, %column] : memref<?x?xf32>
          %b = memref.load %before[%row, %source] : memref<?x?xf32>
          %difference = arith.subf %a, %b : f32
          %size = math.absf %difference : f32
          %next = arith.addf %sum, %size : f32
          scf.yield %next : f32
        }
        %least = arith.minnumf %best, %sad : f32
        scf.yield %least : f32
      }
      memref.store %r, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }
}

// One step of diffusion in a volume, from the three following neighbours.
// extent: round(side ** (2 / 3)) // 16 * 16
// problem: extent, extent, extent
gpu.module @kernels {
  gpu.func @diffuse(%in: memref<?x?x?xf32>, %out: memref<?x?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %in, %c0 : memref<?x?x?xf32>
    %c1 = arith.constant 1 : index
    %quarter = arith.constant 0.25 : f32
    %last = arith.subi %n, %c1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %z = gpu.global_id z
    %far = arith.maxui %x, %y : index
    %farthest = arith.maxui %far, %z : index
    %inside = arith.cmpi ult, %farthest, %n : index
    scf.if %inside {
      %next_x = arith.addi %x, %c1 : index
      %x1 = arith.minui %next_x, %last : index
      %next_y = arith.addi %y, %c1 : index
      %y1 = arith.minui %next_y, %last : index
      %next_z = arith.addi %z, %c1 : index
      %z1 = arith.minui %next_z, %last : index
      %a = memref.load %in[%z, %y, %x] : memref<?x?x?xf32>
      %b = memref.load %in[%z, %y, %x1] : memref<?x?x?xf32>
      %c = memref.load %in[%z, %y1, %x] : memref<?x?x?xf32>
      %d = memref.load %in[%z1, %y, %x] : memref<?x?x?xf32>
      %ab = arith.addf %a, %b : f32
      %cd = arith.addf %c, %d : f32
      %sum = arith.addf %ab, %cd : f32
      %r = arith.mulf %sum, %quarter : f32
      memref.store %r, %out[%z, %y, %x] : memref<?x?x?xf32>
    }
    gpu.return
  }
}

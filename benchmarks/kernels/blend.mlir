// Premultiplied RGBA pixels over a background, in place.
// class: alpha-blend
// extent: side * side // 4
// problem: extent
gpu.module @kernels {
  gpu.func @blend(
      %top: memref<?xvector<4xf32>>, %back: memref<?xvector<4xf32>>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %top, %c0 : memref<?xvector<4xf32>>
    %one = arith.constant 1.0 : f32
    %x = gpu.global_id x
    %inside = arith.cmpi ult, %x, %n : index
    scf.if %inside {
      %t = memref.load %top[%x] : memref<?xvector<4xf32>>
      %b = memref.load %back[%x] : memref<?xvector<4xf32>>
      %alpha = vector.extract %t[3] : f32 from vector<4xf32>
      %rest = arith.subf %one, %alpha : f32
      %weight = vector.broadcast %rest : f32 to vector<4xf32>
      %behind = arith.mulf %b, %weight : vector<4xf32>
      %r = arith.addf %t, %behind : vector<4xf32>
      memref.store %r, %back[%x] : memref<?xvector<4xf32>>
    }
    gpu.return
  }
}

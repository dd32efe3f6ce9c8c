// RUN: gpu-validate advise %s --device=desktop | FileCheck %s

!image = memref<1024x1024xf32>
!flat = memref<?xf32>
!table = memref<4096xf32, #gpu.address_space<workgroup>>
!tile = memref<64xf32, #gpu.address_space<workgroup>>

gpu.module @m {
  // CHECK-LABEL: kernel 'rows': workgroup size 64x4 on
  // CHECK: accesses run along x
  gpu.func @rows(%a: !image) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %v = memref.load %a[%y, %x] : !image
    memref.store %v, %a[%y, %x] : !image
    gpu.return
  }

  // CHECK-LABEL: kernel 'columns': workgroup size 1x256 on
  // CHECK: accesses run along y
  gpu.func @columns(%a: !image) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %v = affine.load %a[symbol(%x), symbol(%y)] : !image
    affine.store %v, %a[symbol(%x), symbol(%y)] : !image
    gpu.return
  }

  // One read that crosses the writes outweighs one that does not.
  // CHECK-LABEL: kernel 'overlay': workgroup size 8x32 on
  gpu.func @overlay(%a: !image, %b: !image) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %along = memref.load %a[%y, %x] : !image
    %across = memref.load %b[%x, %y] : !image
    %sum = arith.addf %along, %across : f32
    memref.store %sum, %a[%y, %x] : !image
    gpu.return
  }

  // The layout decides, not the order of the indices.
  // CHECK-LABEL: kernel 'strided': workgroup size 64x4 on
  gpu.func @strided(%a: memref<64x64xf32, strided<[1, 64]>>, %v: f32) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    memref.store %v, %a[%x, %y] : memref<64x64xf32, strided<[1, 64]>>
    gpu.return
  }

  func.func @at(%row: index, %column: index, %width: index) -> index {
    %start = arith.muli %row, %width : index
    %index = arith.addi %start, %column : index
    return %index : index
  }

  // Indices are followed through arithmetic and through each call.
  // CHECK-LABEL: kernel 'transpose': workgroup size 8x32 on
  // CHECK: reads run along x but writes along y
  gpu.func @transpose(%in: !flat, %out: !flat, %width: index) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %from = func.call @at(%y, %x, %width) : (index, index, index) -> index
    %to = func.call @at(%x, %y, %width) : (index, index, index) -> index
    %v = memref.load %in[%from] : !flat
    memref.store %v, %out[%to] : !flat
    gpu.return
  }

  // An access counts as often as its loop runs.
  // CHECK-LABEL: kernel 'short_loop': workgroup size 64x4 on
  gpu.func @short_loop(%a: !image, %b: !image) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    affine.for %k = 0 to 4 step 2 {
      %v = memref.load %b[%x, %k] : !image
      memref.store %v, %b[%x, %k] : !image
    }
    affine.for %k = 0 to 100 {
      %v = memref.load %a[%y, %x] : !image
      memref.store %v, %a[%y, %x] : !image
    }
    gpu.return
  }

  // CHECK-LABEL: kernel 'long_loop': workgroup size 4x64 on
  gpu.func @long_loop(%a: !image, %b: !image) kernel {
    %x = gpu.global_id x
    %y = gpu.global_id y
    affine.for %k = 0 to 600 step 2 {
      %v = memref.load %b[%x, %k] : !image
      memref.store %v, %b[%x, %k] : !image
    }
    affine.for %k = 0 to 100 {
      %v = memref.load %a[%y, %x] : !image
      memref.store %v, %a[%y, %x] : !image
    }
    gpu.return
  }

  // CHECK-LABEL: kernel 'only_y': workgroup size 1x256 on
  gpu.func @only_y(%a: !flat, %v: f32) kernel {
    %y = gpu.global_id y
    memref.store %v, %a[%y] : !flat
    gpu.return
  }

  // CHECK-LABEL: kernel 'large_table': workgroup size 1024 on
  // CHECK: workgroup memory holds 2 at a time
  gpu.func @large_table(%a: !flat, %i: index) workgroup(%t: !table) kernel {
    %x = gpu.global_id x
    %v = memref.load %t[%i] : !table
    memref.store %v, %a[%x] : !flat
    gpu.return
  }

  // CHECK-LABEL: kernel 'small_tile': workgroup size 64 on
  // CHECK: 256 would overrun the workgroup memory
  gpu.func @small_tile(%v: f32) workgroup(%t: !tile) kernel {
    %x = gpu.thread_id x
    memref.store %v, %t[%x] : !tile
    gpu.return
  }

  // CHECK-LABEL: kernel 'built_in': workgroup size 48 on
  // CHECK: it uses its position within the workgroup, so the kernel's code may rely on its own size, which is allowed; if it is free to change, try 256
  gpu.func @built_in(%a: !flat, %v: f32) kernel
      attributes {known_block_size = array<i32: 48, 1, 1>} {
    %x = gpu.thread_id x
    memref.store %v, %a[%x] : !flat
    gpu.return
  }

  // CHECK-LABEL: kernel 'hopeless': {{.*}} (does not fit)
  // CHECK: more workgroup memory than there is
  gpu.func @hopeless()
      workgroup(%t: memref<8193xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %v = arith.constant 0.0 : f32
    memref.store %v, %t[%c0] : memref<8193xf32, #gpu.address_space<workgroup>>
    gpu.return
  }

  // The launch gives the problem: 3 * 100 invocations.
  // CHECK-LABEL: kernel 'launched': workgroup size 64 on
  // CHECK: dispatch(5x1x1) for a problem of 300
  gpu.func @launched(%a: !flat, %v: f32) kernel {
    %x = gpu.global_id x
    memref.store %v, %a[%x] : !flat
    gpu.return
  }
}
gpu_validation.dispatch @m::@launched workgroup_size [100] groups [3]

// RUN: gpu-validate check --print-program %s | grep -v ' at loc' | FileCheck %s
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
gpu.module @m [#nvvm.target<chip = "sm_80">] {
  memref.global @words : memref<0xi32, 3>
  memref.global @halves : memref<0xi16, 3>

  // CHECK-LABEL: kernel 'assembly'
  // CHECK: barrier.workgroup, orders workgroup buffers
  // CHECK-NEXT: barrier.workgroup, orders workgroup buffers
  // CHECK-NEXT: unread.inline_assembly "llvm.inline_asm"
  // CHECK-NEXT: unread.inline_assembly "llvm.inline_asm"
  // CHECK-NEXT: unread.inline_assembly "llvm.inline_asm"
  gpu.func @assembly() kernel {
    llvm.inline_asm has_side_effects "bar.sync 0;", "" : () -> ()
    nvvm.inline_ptx "barrier.cta.sync.aligned 0;"
    llvm.inline_asm has_side_effects "bar.red.or.pred p, 0, q;", "" : () -> ()
    llvm.inline_asm has_side_effects "bar.sync 0; exit;", "" : () -> ()
    llvm.inline_asm "bar.sync 0;", "" : () -> ()
    gpu.return
  }

  // CHECK-LABEL: kernel 'leaves'
  // CHECK: if host(arg0)
  // CHECK-NEXT: exit %0
  // CHECK: barrier.workgroup
  gpu.func @leaves(%stop: i1) kernel {
    scf.if %stop {
      nvvm.exit
    }
    gpu.barrier
    gpu.return
  }

  // A lane's number comes from constants, but is not the same in all lanes.
  // CHECK-LABEL: kernel 'lanes'
  // CHECK: [[LANE:%[0-9]+]] = min_u lane, 32
  // CHECK-NEXT: read @{{\[}}[[LANE]] of 4 by 4]
  // CHECK: cooperate.subgroup
  gpu.func @lanes(%v: vector<4xf32>, %a: f32) kernel {
    %zero = arith.constant 0 : i32
    %all = arith.constant -1 : i32
    %lane = rocdl.mbcnt.lo %all, %zero : (i32, i32) -> i32
    %element = llvm.extractelement %v[%lane : i32] : vector<4xf32>
    %product = amdgpu.mfma 16x16x4 %a * %a + %v blgp = none : f32, f32, vector<4xf32>
    gpu.return
  }

  // CHECK-LABEL: kernel 'views'
  // CHECK: write @dynamic_shared_memory[0 by 1][local.x of 4 by 8], 1 x 8 bytes
  // CHECK: write @dynamic_shared_memory[0 by 1][local.x of 4 by 32], 5 x 4 bytes
  // CHECK: write @dynamic_shared_memory[local.x by 4]
  // CHECK: write @dynamic_shared_memory[local.x by 2]
  gpu.func @views(%v: vector<5xf32>, %word: i32, %half: i16) kernel {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %bytes = gpu.dynamic_shared_memory : !bytes
    %indices = memref.view %bytes[%c0][] : !bytes to memref<4xindex, #gpu.address_space<workgroup>>
    memref.store %t, %indices[%t] : memref<4xindex, #gpu.address_space<workgroup>>
    %vectors = memref.view %bytes[%c0][] : !bytes to memref<4xvector<5xf32>, #gpu.address_space<workgroup>>
    memref.store %v, %vectors[%t] : memref<4xvector<5xf32>, #gpu.address_space<workgroup>>
    %words = memref.get_global @words : memref<0xi32, 3>
    memref.store %word, %words[%t] : memref<0xi32, 3>
    %halves = memref.get_global @halves : memref<0xi16, 3>
    memref.store %half, %halves[%t] : memref<0xi16, 3>
    gpu.return
  }
}

gpu.module @untargeted {
  // CHECK-LABEL: kernel 'anywhere'
  // CHECK: unread.unknown_size "index"
  gpu.func @anywhere() kernel {
    %c0 = arith.constant 0 : index
    %bytes = gpu.dynamic_shared_memory : !bytes
    %indices = memref.view %bytes[%c0][] : !bytes to memref<4xindex, #gpu.address_space<workgroup>>
    gpu.return
  }
}

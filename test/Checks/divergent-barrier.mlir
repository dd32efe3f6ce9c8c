// RUN: expect-exit 1 gpu-validate check %s --device=lavapipe 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=divergent-barrier]

gpu.module @m {
  gpu.func @branch() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c63 = arith.constant 63 : index
    %id = gpu.thread_id x
    %low = arith.cmpi ult, %id, %c63 : index
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.if %low {
      // CHECK-DAG: :[[@LINE+1]]:7: error: invocation (0, 0, 0) waits at this barrier, but invocation (63, 0, 0) does not reach it with the others [divergent-barrier]
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @trips(%x: f32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c64 = arith.constant 64 : index
    %c129 = arith.constant 129 : index
    %id = gpu.thread_id x
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.for %i = %id to %c129 step %c64 {
      // CHECK-DAG: :[[@LINE+1]]:14: error: invocation (0, 0, 0) waits at this 'gpu.all_reduce', but invocation (1, 0, 0) does not reach it with the others [divergent-barrier]
      %sum = gpu.all_reduce add %x {} : (f32) -> f32
    }
    gpu.return
  }

  gpu.func @tested() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %id = gpu.thread_id x
    // CHECK-DAG: :[[@LINE+1]]:12: note: the two part ways here
    %end = scf.while (%i = %id) : (index) -> index {
      %more = arith.cmpi ult, %i, %c4 : index
      scf.condition(%more) %i : index
    } do {
    ^body(%i: index):
      // CHECK-DAG: :[[@LINE+1]]:7: error: invocation (0, 0, 0) waits at this barrier, but invocation (4, 0, 0) does not reach it with the others [divergent-barrier]
      gpu.barrier
      %next = arith.addi %i, %c1 : index
      scf.yield %next : index
    }
    gpu.return
  }

  func.func @waitIf(%p: i1) {
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.if %p {
      // CHECK-DAG: :[[@LINE+1]]:7: error: invocation (0, 0, 0) waits at this barrier, but invocation (0, 1, 0) does not reach it with the others [divergent-barrier]
      gpu.barrier
    }
    return
  }
  gpu.func @passed(%uniform: i1) kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %id = gpu.thread_id y
    %first = arith.cmpi eq, %id, %c0 : index
    func.call @waitIf(%uniform) : (i1) -> ()
    // CHECK-DAG: :[[@LINE+1]]:5: note: called from here
    func.call @waitIf(%first) : (i1) -> ()
    gpu.return
  }

  // Workgroup 15 holds invocations on both sides of 1000.
  gpu.func @tail() kernel attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 16, 1, 1>} {
    %c1000 = arith.constant 1000 : index
    %id = gpu.global_id x
    %inside = arith.cmpi ult, %id, %c1000 : index
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.if %inside {
      // CHECK-DAG: :[[@LINE+1]]:7: error: invocation (0, 0, 0) of workgroup (15, 0, 0) waits at this barrier, but invocation (40, 0, 0) of workgroup (15, 0, 0) does not reach it with the others [divergent-barrier]
      gpu.barrier
    }
    gpu.return
  }

  // That workgroup may never be launched.
  gpu.func @openTail() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c1000 = arith.constant 1000 : index
    %id = gpu.global_id x
    %inside = arith.cmpi ult, %id, %c1000 : index
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.if %inside {
      // CHECK-DAG: :[[@LINE+1]]:7: warning: with 16 workgroups along x, invocation (0, 0, 0) of workgroup (15, 0, 0) waits at this barrier, but invocation (40, 0, 0) of workgroup (15, 0, 0) does not reach it with the others [divergent-barrier]
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @data(%flags: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    %flag = memref.load %flags[%id] : memref<64xi32>
    %local = memref.alloca() : memref<i32>
    memref.store %flag, %local[] : memref<i32>
    %kept = memref.load %local[] : memref<i32>
    %set = arith.trunci %kept : i32 to i1
    // CHECK-DAG: :[[@LINE+1]]:5: note: this test may differ between invocations
    scf.if %set {
      // CHECK-DAG: :[[@LINE+1]]:7: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @chosen(%a: index, %b: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %id = gpu.thread_id x
    %first = arith.cmpi eq, %id, %c0 : index
    %bound = scf.if %first -> index { scf.yield %a : index } else { scf.yield %b : index }
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.for %i = %c0 to %bound step %c1 {
      // CHECK-DAG: :[[@LINE+1]]:7: warning: with arg0 = 1 and arg1 = 2, invocation (1, 0, 0) waits at this barrier, but invocation (0, 0, 0) does not reach it with the others [divergent-barrier]
      gpu.barrier
    }
    gpu.return
  }
}

!ids = !spirv.ptr<vector<3xi32>, Input>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @ids built_in("LocalInvocationId") : !ids
  spirv.func @k() "None" {
    %four = spirv.Constant 4 : i32
    %address = spirv.mlir.addressof @ids : !ids
    %ids = spirv.Load "Input" %address : vector<3xi32>
    %id = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
    %low = spirv.ULessThan %id, %four : i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.mlir.selection {
      // CHECK-DAG: :[[@LINE+1]]:7: note: the two part ways here
      spirv.BranchConditional %low, ^leave, ^merge
    ^leave:
      spirv.Return
    ^merge:
      spirv.mlir.merge
    }
    // CHECK-DAG: :[[@LINE+1]]:5: error: invocation (4, 0, 0) waits at this barrier, but invocation (0, 0, 0) does not reach it with the others [divergent-barrier]
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k, @ids
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
}

// These vary although their operands do not.
gpu.module @sources {
  gpu.func @k(%flag: memref<i32>, %x: i32) kernel attributes {known_block_size = array<i32: 12, 1, 1>} {
    %c8 = arith.constant 8 : i32
    %old = memref.generic_atomic_rmw %flag[] : memref<i32> {
    ^body(%value: i32):
      memref.atomic_yield %x : i32
    }
    %first = arith.trunci %old : i32 to i1
    // CHECK-DAG: :[[@LINE+2]]:21: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
    // CHECK-DAG: :[[@LINE+1]]:5: note: this test may differ between invocations
    scf.if %first { gpu.barrier }
    %moved, %valid = gpu.shuffle down %x, %x, %c8 : i32
    // CHECK-DAG: :[[@LINE+2]]:21: warning: at subgroup size 8 of 'lavapipe', with arg1 = 1, invocation (0, 0, 0) waits at this barrier, but invocation (7, 0, 0) does not reach it with the others [divergent-barrier]
    // CHECK-DAG: :[[@LINE+1]]:5: note: the two part ways here
    scf.if %valid { gpu.barrier }
    %sum = gpu.subgroup_reduce add %x : (i32) -> i32
    %full = arith.cmpi eq, %sum, %c8 : i32
    // CHECK-DAG: :[[@LINE+2]]:20: warning: at subgroup size 8 of 'lavapipe', whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
    // CHECK-DAG: :[[@LINE+1]]:5: note: this test may differ between invocations
    scf.if %full { gpu.barrier }
    %own = memref.alloca() : memref<i32>
    %unused = memref.atomic_rmw assign %old, %own[] : (i32, memref<i32>) -> i32
    %kept = memref.load %own[] : memref<i32>
    %set = arith.trunci %kept : i32 to i1
    // CHECK-DAG: :[[@LINE+2]]:19: warning: whether an invocation reaches this barrier depends on a value that may differ between invocations, and all of a workgroup must reach it together [divergent-barrier]
    // CHECK-DAG: :[[@LINE+1]]:5: note: this test may differ between invocations
    scf.if %set { gpu.barrier }
    gpu.return
  }
}

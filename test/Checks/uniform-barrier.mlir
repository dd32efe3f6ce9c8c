// Barriers under control flow that every invocation takes alike.
// RUN: gpu-validate check --strict %s --device=lavapipe | FileCheck %s
// CHECK: 2 kernels on 'lavapipe': 2 pass

gpu.module @m {
  func.func @same(%x: index) -> index { return %x : index }
  func.func @waitIf(%p: i1) {
    scf.if %p { gpu.barrier }
    return
  }
  gpu.func @k(%n: index, %sizes: memref<8xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c10 = arith.constant 10 : index
    %c64 = arith.constant 64 : index
    %c256 = arith.constant 256 : index
    %c1024 = arith.constant 1024 : index
    %no = arith.constant false
    %id = gpu.thread_id x
    %group = gpu.block_id x

    // Arguments, workgroup ids and loads from one address.
    %size = memref.load %sizes[%group] : memref<8xi32>
    %bound = arith.index_cast %size : i32 to index
    scf.for %i = %n to %bound step %c1 { gpu.barrier }

    // Ranges: every id is below 64, and there is no other y than 0.
    %all = arith.cmpi ult, %id, %c64 : index
    scf.if %all { gpu.barrier }
    %y = gpu.thread_id y
    scf.for %i = %y to %n step %c1 { gpu.barrier }

    // Each invocation makes four trips.
    scf.for %i = %id to %c256 step %c64 { gpu.barrier }

    // 1024 falls between two workgroups.
    %global = gpu.global_id x
    %inside = arith.cmpi ult, %global, %c1024 : index
    scf.if %inside { gpu.barrier }

    // One call's argument does not taint another's result.
    %mine = func.call @same(%id) : (index) -> index
    %ours = func.call @same(%n) : (index) -> index
    scf.for %i = %c0 to %ours step %c1 { gpu.barrier }

    // No invocation gets this far.
    %low = arith.cmpi ult, %id, %c4 : index
    %high = arith.cmpi ugt, %id, %c10 : index
    scf.if %low {
      scf.if %high { gpu.barrier }
      func.call @waitIf(%no) : (i1) -> ()
    }

    // A reduction over the workgroup is the same for all.
    %own = arith.index_cast %id : index to i32
    %most = gpu.all_reduce maxsi %own {} : (i32) -> i32
    %odd = arith.trunci %most : i32 to i1
    scf.if %odd { gpu.barrier }
    gpu.return
  }
}

!index = !spirv.ptr<i32, Input>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !index
  spirv.func @k() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %four = spirv.Constant 4 : i32
    %address = spirv.mlir.addressof @index : !index
    %id = spirv.Load "Input" %address : i32
    %low = spirv.ULessThan %id, %four : i32
    // The ways of the inner branch meet before the barrier.
    spirv.mlir.loop {
      spirv.Branch ^header(%zero : i32)
    ^header(%i: i32):
      %more = spirv.ULessThan %i, %four : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      spirv.mlir.selection {
        spirv.BranchConditional %low, ^then, ^end
      ^then:
        spirv.Branch ^end
      ^end:
        spirv.mlir.merge
      }
      spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k, @index
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
}

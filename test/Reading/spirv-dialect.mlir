// RUN: gpu-validate check --print-program %s | grep -v ' at loc' | FileCheck %s --match-full-lines
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @words bind(0, 1) : !words
  spirv.SpecConstant @limit spec_id(3) = 8 : i32

  spirv.func @wait(%x: i32) -> i32 "None" {
    %limit = spirv.mlir.referenceof @limit : i32
    %late = spirv.UGreaterThan %x, %limit : i32
    spirv.mlir.selection {
      spirv.BranchConditional %late, ^leave, ^merge
    ^leave:
      spirv.ReturnValue %limit : i32
    ^merge:
      spirv.mlir.merge
    }
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    %least = spirv.GL.UMin %x, %limit : i32
    spirv.ReturnValue %least : i32
  }

  spirv.func @k() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %ids = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    %id = spirv.Load "Input" %ids : vector<3xi32>
    %y = spirv.CompositeExtract %id[1 : i32] : vector<3xi32>
    %words = spirv.mlir.addressof @words : !words
    spirv.mlir.loop {
      spirv.Branch ^head(%zero : i32)
    ^head(%i: i32):
      %more = spirv.SLessThan %i, %y : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %index = spirv.FunctionCall @wait(%i) : (i32) -> i32
      %word = spirv.AccessChain %words[%zero, %index] : !words, i32, i32 -> !word
      %sum = spirv.GroupNonUniformIAdd <Subgroup> <InclusiveScan> %i : i32 -> i32
      %old = spirv.AtomicIAdd <Workgroup> <AcquireRelease|UniformMemory> %word, %sum : !word
      spirv.Branch ^continue
    ^continue:
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^head(%next : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k, @id
  spirv.ExecutionMode @k "LocalSize", 1, 64, 1
}

// CHECK: kernel 'k'
// CHECK-NEXT: buffer @words, host(words) bytes, binding 0:1, may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     %2 = loop (0)
// CHECK-NEXT:       %3 = part %2, 0
// CHECK-NEXT:       %4 = block
// CHECK-NEXT:         %5 = less_s %3, local.y
// CHECK-NEXT:         if %5
// CHECK-NEXT:           %6 = block
// CHECK-NEXT:             %7 = less_u default(limit (id 3) = 8), %3
// CHECK-NEXT:             if %7
// CHECK-NEXT:               exit %6 (default(limit (id 3) = 8))
// CHECK-NEXT:             end
// CHECK-NEXT:             barrier.workgroup, orders workgroup
// CHECK-NEXT:             %8 = min_u %3, default(limit (id 3) = 8)
// CHECK-NEXT:             exit %6 (%8)
// CHECK-NEXT:           end
// CHECK-NEXT:           %9 = part %6, 0
// CHECK-NEXT:           %10 = reduce.add.inclusive.subgroup %3, none
// CHECK-NEXT:           %11 = atomic_update.add @words[%9 by 4], as signed words, scope workgroup, orders buffers (%10)
// CHECK-NEXT:           exit %4
// CHECK-NEXT:         end
// CHECK-NEXT:         exit %1
// CHECK-NEXT:       end
// CHECK-NEXT:       %12 = add %3, 1
// CHECK-NEXT:       exit %2 (%12)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

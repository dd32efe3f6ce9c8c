// RUN: gpu-validate check --print-program %s | grep -v ' at loc' | FileCheck %s --match-full-lines
gpu.module @m {
  func.func @half(%x: i32) -> i32 {
    %c2 = arith.constant 2 : i32
    %total = gpu.all_reduce add %x {} : (i32) -> i32
    %half = arith.divui %total, %c2 : i32
    return %half : i32
  }

  gpu.func @loops(%out: memref<i32> {gpu_validation.name = "out"}, %n: i32) kernel {
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %last = scf.for %i = %c0 to %c32 step %n iter_args(%x = %c0) -> i32 : i32 {
      %y, %valid = gpu.shuffle xor %x, %i, %c32 : i32
      scf.yield %y : i32
    }
    %result = scf.while (%x = %last) : (i32) -> i32 {
      %more = arith.cmpi ugt, %x, %n : i32
      scf.condition(%more) %x : i32
    } do {
    ^body(%x: i32):
      %next = func.call @half(%x) : (i32) -> i32
      scf.yield %next : i32
    }
    memref.store %result, %out[] : memref<i32>
    gpu.return
  }

  // The barrier follows the loop, although its block has only one predecessor.
  gpu.func @blocks() kernel {
    %t = gpu.thread_id x
    %c1 = arith.constant 1 : index
    cf.br ^head(%c1 : index)
  ^head(%i: index):
    %next = arith.addi %i, %c1 : index
    %more = arith.cmpi ult, %i, %t : index
    cf.cond_br %more, ^head(%next : index), ^done
  ^done:
    gpu.barrier
    gpu.return
  }

  gpu.func @own_ops(%n: i32) kernel {
    %id = "my.id"() : () -> i1
    "my.when"(%id) ({
      gpu.barrier
      "my.yield"() : () -> ()
    }) : (i1) -> ()
    gpu.return
  }
}

// CHECK: kernel 'loops'
// CHECK-NEXT: buffer @out, 4 bytes, binding 0:0, may alias
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   forward_step host(arg1)
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     %2 = loop (0, 0)
// CHECK-NEXT:       %3 = part %2, 0
// CHECK-NEXT:       %4 = part %2, 1
// CHECK-NEXT:       %5 = less_s %3, 32
// CHECK-NEXT:       %6 = xor %5, true : i1
// CHECK-NEXT:       if %6
// CHECK-NEXT:         exit %1 (%4)
// CHECK-NEXT:       end
// CHECK-NEXT:       claim_lanes.shuffle 32
// CHECK-NEXT:       %7 = shuffle.xor %4, %3
// CHECK-NEXT:       %8 = add %3, host(arg1)
// CHECK-NEXT:       exit %2 (%8, %7)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   %9 = part %1, 0
// CHECK-NEXT:   %10 = block
// CHECK-NEXT:     %11 = loop (%9)
// CHECK-NEXT:       %12 = part %11, 0
// CHECK-NEXT:       %13 = less_u host(arg1), %12
// CHECK-NEXT:       %14 = xor %13, true : i1
// CHECK-NEXT:       if %14
// CHECK-NEXT:         exit %10 (%12)
// CHECK-NEXT:       end
// CHECK-NEXT:       barrier.workgroup
// CHECK-NEXT:       %15 = reduce.add.whole.workgroup %12, none
// CHECK-NEXT:       %16 = div_u %15, 2
// CHECK-NEXT:       exit %11 (%16)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   %17 = part %10, 0
// CHECK-NEXT:   write @out (%17)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end
// CHECK-NEXT: kernel 'blocks'
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     %2 = loop (1)
// CHECK-NEXT:       %3 = part %2, 0
// CHECK-NEXT:       %4 = add.index %3, 1
// CHECK-NEXT:       %5 = less_u %3, local.x
// CHECK-NEXT:       if %5
// CHECK-NEXT:         exit %2 (%4)
// CHECK-NEXT:       end
// CHECK-NEXT:       exit %1
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   barrier.workgroup, orders workgroup buffers
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end
// CHECK-NEXT: kernel 'own_ops'
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   unread.unknown_operation "my.id"
// CHECK-NEXT:   %1 = unknown : i1
// CHECK-NEXT:   unread.unknown_operation "my.when" %1
// CHECK-NEXT:   %2 = opaque.{{-?[0-9]+}} %1, 0 : i1
// CHECK-NEXT:   %3 = block
// CHECK-NEXT:     if %2
// CHECK-NEXT:       barrier.workgroup, orders workgroup buffers
// CHECK-NEXT:       exit %3
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %3
// CHECK-NEXT:   end
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

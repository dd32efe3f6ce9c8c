// REQUIRES: lavapipe
// RUN: %judge %s %t --device=lavapipe

!ints = memref<8xi32>
gpu.module @m {
  // Invocation 0 runs the outer loop zero times, and each first inner loop too.
  // RUN: %run %t --kernel nested --arg 'i32:[0] * 8' \
  // RUN:   --expect '0=[100 + sum(j + 1 for i in range(n) for j in range(i)) for n in range(8)]'
  gpu.func @nested(%out: !ints) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %start = arith.constant 100 : index
    %n = gpu.thread_id x
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %start) -> index {
      %j, %s = scf.while (%j = %c0, %b = %a) : (index, index) -> (index, index) {
        %more = index.cmp ult(%j, %i)
        scf.condition(%more) %j, %b : index, index
      } do {
      ^body(%j: index, %b: index):
        %next = index.add %j, %c1
        %sum = index.add %b, %next
        scf.yield %next, %sum : index, index
      }
      scf.yield %s : index
    }
    %v = arith.index_cast %r : index to i32
    memref.store %v, %out[%n] : !ints
    gpu.return
  }

  // As signed numbers, the bounds would give no iteration. The values swap.
  // RUN: %run %t --kernel unsigned --arg 'i32:[0] * 8' --expect '0=[2] * 8'
  gpu.func @unsigned(%out: !ints) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %low = arith.constant 0x7fffffff : i32
    %high = arith.constant 0x80000002 : i32
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %r:2 = scf.for unsigned %i = %low to %high step %one iter_args(%a = %one, %b = %two) -> (i32, i32) : i32 {
      scf.yield %b, %a : i32, i32
    }
    %n = gpu.thread_id x
    %v = scf.execute_region -> i32 {
      scf.yield %r#0 : i32
    }
    memref.store %v, %out[%n] : !ints
    gpu.return
  }

  // RUN: %run %t --kernel switch --arg 'i32:[0] * 8' --expect '0=[32, 1, 10, 3, 4, 0, 6, 7]'
  gpu.func @switch(%out: !ints) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %n = gpu.thread_id x
    %r = scf.index_switch %n -> index
    case 2 {
      %ten = index.constant 10
      scf.yield %ten : index
    }
    case 0 {
      %bits = index.sizeof
      scf.yield %bits : index
    }
    case 5 {
      %no = index.bool.constant false
      %zero = index.constant 0
      %any = ub.poison : index
      %chosen = arith.select %no, %any, %zero : index
      scf.yield %chosen : index
    }
    default {
      scf.yield %n : index
    }
    %v = index.casts %r : index to i32
    memref.store %v, %out[%n] : !ints
    gpu.return
  }

  // RUN: %run %t --kernel affine --arg 'i32:range(8)' --arg 'i32:[0] * 8' \
  // RUN:   --expect '1=[sum(range(0, min(n, 5), 2)) + (max((n - 5) // 2, -2) if n >= 2 else n // 4 + n % 4 * 2) for n in range(8)]'
  gpu.func @affine(%in: !ints, %out: !ints) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %n = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %end = affine.min affine_map<()[n] -> (n, 5)>()[%n]
    %sum = affine.for %i = 0 to %end step 2 iter_args(%a = %zero) -> i32 {
      %x = affine.load %in[%i] : !ints
      %b = arith.addi %a, %x : i32
      affine.yield %b : i32
    }
    %extra = affine.if affine_set<()[n] : (n - 2 >= 0)>()[%n] -> index {
      %half = affine.apply affine_map<()[n] -> ((n - 5) floordiv 2)>()[%n]
      %most = affine.max affine_map<(h) -> (h, -2)>(%half)
      affine.yield %most : index
    } else {
      %row, %column = affine.delinearize_index %n into (2, 4) : index, index
      %flipped = affine.linearize_index [%column, %row] by (4, 2) : index
      affine.yield %flipped : index
    }
    %e = arith.index_cast %extra : index to i32
    %v = arith.addi %sum, %e : i32
    affine.store %v, %out[symbol(%n)] : !ints
    gpu.return
  }

  func.func private @ends(%row: memref<?xi32, strided<[?], offset: ?>>) -> (i32, i32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %row, %c0 : memref<?xi32, strided<[?], offset: ?>>
    %last = arith.subi %n, %c1 : index
    %a = memref.load %row[%c0] : memref<?xi32, strided<[?], offset: ?>>
    %b = memref.load %row[%last] : memref<?xi32, strided<[?], offset: ?>>
    return %a, %b : i32, i32
  }

  // One helper reads a whole buffer, a view of it, and private memory.
  // RUN: %run %t --kernel helpers --arg 'i32:range(10, 21)' --arg 'i32:[0] * 8' \
  // RUN:   --expect '1=[10, 20, 11, 17, 20, 20, 0, 0]'
  gpu.func @helpers(%in: memref<?xi32>, %out: !ints) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %whole = memref.cast %in : memref<?xi32> to memref<?xi32, strided<[?], offset: ?>>
    %a, %b = func.call @ends(%whole) : (memref<?xi32, strided<[?], offset: ?>>) -> (i32, i32)
    %view = memref.subview %in[1] [3] [3] : memref<?xi32> to memref<3xi32, strided<[3], offset: 1>>
    %part = memref.cast %view : memref<3xi32, strided<[3], offset: 1>> to memref<?xi32, strided<[?], offset: ?>>
    %c, %d = func.call @ends(%part) : (memref<?xi32, strided<[?], offset: ?>>) -> (i32, i32)
    %local = memref.alloca() : memref<1xi32>
    affine.store %b, %local[0] : memref<1xi32>
    %own = memref.cast %local : memref<1xi32> to memref<?xi32, strided<[?], offset: ?>>
    %e, %f = func.call @ends(%own) : (memref<?xi32, strided<[?], offset: ?>>) -> (i32, i32)
    %all = vector.from_elements %a, %b, %c, %d, %e, %f : vector<6xi32>
    affine.vector_store %all, %out[0] : !ints, vector<6xi32>
    gpu.return
  }

  // RUN: %run %t --kernel ids --groups 1,2,1 --arg 'i32:[0] * 8' --expect '0=[24, 24, 24, 24, 25, 25, 25, 25]'
  func.func @ids(%out: !ints) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 4, 1]>} {
    %place = gpu.global_id y
    %group = gpu.block_id y
    %size = gpu.block_dim y
    %groups = gpu.grid_dim y
    %r = affine.apply affine_map<()[a, b, c] -> (a * 10 + b + c)>()[%groups, %size, %group]
    %v = arith.index_cast %r : index to i32
    memref.store %v, %out[%place] : !ints
    return
  }

  // Adding the last step would wrap.
  // RUN: %run %t --kernel near_the_end --arg i32:0,0 --arg i32:1500000000 --expect 0=3,2
  gpu.func @near_the_end(%out: memref<2xi32>, %step: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %b0 = arith.constant 0 : i8
    %b50 = arith.constant 50 : i8
    %b120 = arith.constant 120 : i8
    %bytes = scf.for %i = %b0 to %b120 step %b50 iter_args(%runs = %zero) -> i32 : i8 {
      %next = arith.addi %runs, %one : i32
      scf.yield %next : i32
    }
    %c0 = arith.constant 0 : index
    %end = arith.constant 2000000000 : index
    %words = scf.for %i = %c0 to %end step %step iter_args(%runs = %zero) -> i32 {
      %next = arith.addi %runs, %one : i32
      scf.yield %next : i32
    }
    affine.store %bytes, %out[0] : memref<2xi32>
    affine.store %words, %out[1] : memref<2xi32>
    gpu.return
  }
}

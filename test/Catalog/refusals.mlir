// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --gpu-validation-verify-structure -o /dev/null

gpu.module @m {
  gpu.func @types(%x: f32, %d: f64, %i: i32) kernel {
    // expected-error @below {{'f8E5M2' is never emulated}}
    %0 = arith.truncf %x : f32 to f8E5M2
    // expected-error @below {{SPIR-V has no type 'i4'}}
    %1 = arith.trunci %i : i32 to i4
    // expected-error @below {{is scalable}}
    %2 = vector.broadcast %x : f32 to vector<[4]xf32>
    %3 = vector.broadcast %x : f32 to vector<32x32xf32>
    // expected-error @below {{has more than 1024 elements}}
    %4 = vector.broadcast %x : f32 to vector<1025xf32>
    // expected-error @below {{has more than 1024 elements}}
    %5 = ub.poison : vector<4294967296x4294967296xf32>
    // expected-error @below {{bufferize it first}}
    %6 = arith.constant dense<0.0> : tensor<4xf32>
    %7 = arith.constant 4294967295 : index
    // expected-error @below {{4294967296 does not fit 'index'}}
    %8 = index.constant 4294967296
    // expected-error @below {{-2147483649 does not fit 'index'}}
    %9 = arith.constant dense<[0, -2147483649]> : vector<2xindex>
    // expected-error @below {{no such function on f64; compute it in f32}}
    %10 = math.exp %d : f64
    // expected-error @below {{drop the rounding mode}}
    %11 = arith.truncf %x upward : f32 to f16
    // expected-error @below {{a constant in its map does not fit}}
    %12 = affine.apply affine_map<(d) -> (d + 4294967296)>(%7)
    // expected-error @below {{divides by a number that is not positive}}
    %13 = affine.apply affine_map<(d) -> (d mod -2)>(%7)
    gpu.return
  }
}

// -----

gpu.module @m {
  memref.global "private" @counter : memref<i32> = dense<0>
  memref.global "private" @filled : memref<i32, 3> = dense<0>
  memref.global "private" constant @most : memref<65532xi32> = dense<1>
  memref.global "private" constant @more : memref<65533xi32> = dense<1>
  gpu.func @memory(%a: memref<4xi8>, %b: memref<4xi8>, %p: i1, %n: index, %v: memref<4xvector<4xf32>>) kernel {
    // expected-error @below {{a kernel has no heap}}
    %0 = memref.alloc() : memref<4xf32>
    // expected-error @below {{is not constant; allocate the most that can be needed}}
    %1 = memref.alloca(%n) : memref<?xf32>
    // expected-error @below {{too large for 32-bit indices}}
    %2 = memref.alloca() : memref<2147483648xf32>
    // expected-error @below {{memory space of 'memref<f32, 9>' is not supported}}
    %3 = memref.alloca() : memref<f32, 9>
    %whole = memref.alloca() : memref<2xvector<3xf32>>
    // expected-error @below {{a memref of 'vector<3xf32>' keeps its vectors whole; use a memref of scalars}}
    %4 = vector.type_cast %whole : memref<2xvector<3xf32>> to memref<vector<2x3xf32>>
    %c2 = arith.constant 2 : index
    %bytes = memref.alloca() : memref<8xi8>
    // expected-error @below {{its offset is no multiple of the size of 'f32'; align it}}
    %odd = memref.view %bytes[%c2][] : memref<8xi8> to memref<f32>
    // expected-error @below {{cannot choose or return memory at run time}}
    %5 = arith.select %p, %a, %b : memref<4xi8>
    // expected-error @below {{has no rank}}
    %6 = memref.cast %a : memref<4xi8> to memref<*xi8>
    // expected-error @below {{only an allocation can be viewed, if it has no other use and all its views hold scalars of one width}}
    %7 = memref.view %a[%n][] : memref<4xi8> to memref<f32>
    // expected-error @below {{its bytes cannot be used directly}}
    %8 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %byte = memref.load %8[%n] : memref<?xi8, #gpu.address_space<workgroup>>
    // expected-error @below {{Vulkan has no atomics on 'i8'}}
    %9 = memref.atomic_rmw addi %byte, %a[%n] : (i8, memref<4xi8>) -> i8
    // expected-error @below {{pass this one as a buffer argument}}
    %10 = memref.get_global @counter : memref<i32>
    // expected-error @below {{workgroup memory cannot be initialized}}
    %11 = memref.get_global @filled : memref<i32, 3>
    %12 = memref.get_global @most : memref<65532xi32>
    // expected-error @below {{a constant table lists at most 65532}}
    %13 = memref.get_global @more : memref<65533xi32>
    // expected-error @below {{it needs a memref of scalars}}
    %14 = vector.load %v[%n] : memref<4xvector<4xf32>>, vector<4xf32>
    // expected-error @below {{cannot choose or return memory at run time}}
    scf.while (%m = %a) : (memref<4xi8>) -> () {
      scf.condition(%p)
    } do {
      scf.yield %b : memref<4xi8>
    }
    gpu.return
  }
}

// -----

!C = !gpu.mma_matrix<16x16xf32, "COp">
gpu.module @m {
  gpu.func @groups(%x: f32, %p: i1, %n: index) kernel {
    // expected-error @below {{Vulkan has no printing}}
    gpu.printf "%f", %x : f32
    // expected-error @below {{a kernel cannot abort}}
    cf.assert %p, "false"
    // expected-error @below {{Vulkan has no clusters of workgroups}}
    %0 = gpu.cluster_id x
    // expected-error @below {{it is not lowered; distribute it}}
    gpu.warp_execute_on_lane_0(%n)[32] {}
    %1 = gpu.subgroup_reduce add %x cluster(size = 64, stride = 2) : (f32) -> f32
    // expected-error @below {{spans more lanes than any subgroup has}}
    %2 = gpu.subgroup_reduce add %x cluster(size = 64, stride = 4) : (f32) -> f32
    %3 = gpu.subgroup_mma_constant_matrix %x : !C
    // expected-error @below {{no minimum or maximum of matrices}}
    %4 = gpu.subgroup_mma_elementwise maxf %3, %3 : (!C, !C) -> !C
    // expected-error @below {{do not suit 'addi'}}
    %5 = gpu.subgroup_mma_elementwise addi %3, %3 : (!C, !C) -> !C
    // expected-error @below {{give one index}}
    %6 = gpu.subgroup_mma_extract_thread_local %3[%n, %n] : !C -> f32
    %local = memref.alloca() : memref<256xf32>
    // expected-error @below {{a subgroup cannot share private memory}}
    gpu.subgroup_mma_store_matrix %3, %local[%n] {leadDimension = 16 : index} : !C, memref<256xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{function 'gives' cannot be compiled: Vulkan cannot choose or return memory}}
  func.func @gives(%m: memref<f32>) -> memref<f32> {
    return %m : memref<f32>
  }
  gpu.func @signature(
      // expected-error @below {{argument 0 of 'signature' cannot be bound: a host can supply only global memory}}
      %a: memref<4xf32, 3>,
      // expected-error @below {{are not all from 0 to 2^32}}
      %b: memref<4xf32, strided<[-1], offset: ?>>,
      // expected-error @below {{is not a vector of 2 to 4 numbers}}
      %c: vector<8xf32>,
      %d: memref<f32>,
      // expected-error @below {{argument 3 has the same set and binding}}
      %e: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 3)>},
      // expected-error @below {{memory holds only vectors of 2 to 4 numbers}}
      %long: memref<vector<8xf32>>)
      // expected-error @below {{the strides of}}
      workgroup(%f : memref<?x?xf32, 3>) kernel {
    // expected-error @below {{'func.call' cannot be compiled}}
    // expected-note @below {{called}}
    %0 = func.call @gives(%d) : (memref<f32>) -> memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m {
  memref.global constant @table : memref<1xindex> = dense<4294967296>
  gpu.func @wide_indices(%pair: vector<2xindex>) kernel {
    // expected-error @below {{4294967296 does not fit 'index'}}
    %0 = memref.get_global @table : memref<1xindex>
    // expected-error @below {{'index' has 32 bits here}}
    %1 = vector.bitcast %pair : vector<2xindex> to vector<4xi32>
    affine.for %i = 0 to 10 step 2147483647 {}
    // expected-error @below {{its step does not fit}}
    affine.for %i = 0 to 10 step 2147483648 {}
    gpu.return
  }
}

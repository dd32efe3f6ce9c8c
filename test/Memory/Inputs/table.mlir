!table = memref<256xi32, #gpu.address_space<workgroup>>
gpu.module @m {
  gpu.func @fill(%out: memref<128xi32> {gpu_validation.name = "out"},
                 %entries: i32 {gpu_validation.name = "entries"})
      workgroup(%table: !table {gpu_validation.name = "table"})
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    %i = gpu.global_id x
    %c64 = arith.constant 64 : index
    %end = arith.index_cast %entries : i32 to index
    scf.for %at = %id to %end step %c64 {
      memref.store %entries, %table[%at] : !table
    }
    memref.store %entries, %out[%i] : memref<128xi32>
    gpu.return
  }
}

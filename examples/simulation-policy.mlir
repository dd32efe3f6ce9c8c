// The naming policy of a double-buffered simulation engine. The engine finds a
// binding's buffer by its name: it supplies the reserved names itself, and
// gives `X_in` and `X_out` the two halves of the buffer labelled X.
module attributes {gpu_validation.policy = #gpu_validation.policy<
    reserved_labels = ["params", "dims", "output", "cell_start", "sorted", "counters", "partials"],
    reserved_suffixes = ["_in", "_out"]>} {
  gpu.module @kernels {
    gpu.func @decay(%rate: f32 {gpu_validation.name = "params"},
                    %old: memref<4096xf32> {gpu_validation.name = "food_in"},
                    %new: memref<4096xf32> {gpu_validation.name = "food_out"}) kernel {
      %i = gpu.global_id x
      %amount = memref.load %old[%i] : memref<4096xf32>
      %left = arith.mulf %amount, %rate : f32
      memref.store %left, %new[%i] : memref<4096xf32>
      gpu.return
    }
  }
  gpu_validation.dispatch @kernels::@decay workgroup_size [64] groups [64]
      problem_size [4096] buffers ["food"]
}

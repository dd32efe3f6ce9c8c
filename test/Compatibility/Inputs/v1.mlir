module attributes {
    gpu_validation.device = #gpu_validation.device<"vulkan1.1", maxComputeWorkGroupSize = [256, 256, 64], shaderFloat16 = true>,
    gpu_validation.policy = #gpu_validation.policy<strict_helpers = true, reserved_suffixes = ["_out"], silence = ["zero-step"]>} {
  gpu.module @m {
    gpu.func @k(%cells: memref<256xf32> {gpu_validation.name = "state_out"}) kernel { gpu.return }
  }
  gpu_validation.dispatch @m::@k workgroup_size [16, 16] groups [1] problem_size [16, 16] buffers ["state"]
}

# Built for utils/benchmark.
add_executable(time-passes TimePasses.cpp)
gpu_validation_configure(time-passes)
target_link_libraries(time-passes PRIVATE GPUValidationPasses MLIR LLVM)

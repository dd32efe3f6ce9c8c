add_executable(gpu-validate gpu-validate.cpp)
gpu_validation_configure(gpu-validate HEADERS IR)
target_link_libraries(gpu-validate PRIVATE GPUValidationDriver)
if(GPU_VALIDATION_STATIC_DRIVER)
  gpu_validation_link_mlir_statically(gpu-validate)
else()
  target_link_libraries(gpu-validate PRIVATE MLIR LLVM)
endif()

add_executable(gpu-validation-opt gpu-validation-opt.cpp)
gpu_validation_configure(gpu-validation-opt HEADERS IR)
target_link_libraries(gpu-validation-opt PRIVATE
  GPUValidationPasses MLIR LLVM)

# The plugin shares libMLIR with the mlir-opt that loads it.
add_library(GPUValidationPlugin MODULE GPUValidationPlugin.cpp)
gpu_validation_configure(GPUValidationPlugin HEADERS IR)
set_target_properties(GPUValidationPlugin PROPERTIES PREFIX "")
target_compile_definitions(GPUValidationPlugin PRIVATE
  GPU_VALIDATION_VERSION="${PROJECT_VERSION}")
target_link_libraries(GPUValidationPlugin PRIVATE
  GPUValidationPasses MLIR LLVM)

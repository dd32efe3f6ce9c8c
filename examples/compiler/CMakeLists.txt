# A project that uses gpu-validation's library, plugin and build functions.
cmake_minimum_required(VERSION 3.24)
project(tune LANGUAGES C CXX)

if(GPU_VALIDATION_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(GPUValidation
    GIT_REPOSITORY ${GPU_VALIDATION_REPOSITORY} GIT_TAG ${GPU_VALIDATION_TAG})
  FetchContent_MakeAvailable(GPUValidation)
else()
  find_package(GPUValidation REQUIRED COMPONENTS Library)
endif()

add_executable(tune Tune.cpp)
target_link_libraries(tune PRIVATE GPUValidation::GPUValidation)

add_executable(unpack Unpack.cpp)
target_link_libraries(unpack PRIVATE GPUValidation::GPUValidation)

find_package(Vulkan REQUIRED)
add_executable(host ../host/host.cpp)
target_link_libraries(host PRIVATE GPUValidation::GPUValidation Vulkan::Vulkan)

gpu_validation_check(check-kernels
  SOURCES kernels/scale.mlir kernels/clear.wgsl DEVICES android15 webgpu)
gpu_validation_compile(kernels SOURCES kernels/scale.mlir DEVICE android15)

find_package(MLIR REQUIRED CONFIG)
find_program(LIT lit REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR})
enable_testing()
add_subdirectory(../host checked)
add_test(NAME lit COMMAND ${LIT} -v ${PROJECT_SOURCE_DIR}/test
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR}
  -Dplugin=$<TARGET_FILE:GPUValidation::Plugin>)

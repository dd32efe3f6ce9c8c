cmake_minimum_required(VERSION 3.24)
project(gpu-validation VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Checks compute kernels against GPU devices at compile time")

option(GPU_VALIDATION_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPU_VALIDATION_WERROR "Treat compiler warnings as errors" OFF)
option(GPU_VALIDATION_FUZZ "Build the fuzzers, with sanitizers (Clang)" OFF)
option(GPU_VALIDATION_UNITY_BUILD "Compile the sources in batches" ON)
option(GPU_VALIDATION_STATIC_DRIVER
  "Link gpu-validate to MLIR's archives, so that it starts faster" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "gpu-validation needs MLIR 22, but ${MLIR_DIR} holds "
                      "${LLVM_VERSION}; set MLIR_DIR")
endif()

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(GNUInstallDirs)
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(GPUValidationBuild)

if(GPU_VALIDATION_FUZZ)
  add_compile_options(-g1 -fsanitize=fuzzer-no-link,address,undefined
                      -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GPUValidationPrecompile)
add_subdirectory(include/gpu-validation)
add_subdirectory(lib)
add_subdirectory(tools)
include(GPUValidationInstall)
if(GPU_VALIDATION_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(test)
endif()

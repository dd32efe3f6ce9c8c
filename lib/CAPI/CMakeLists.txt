# The archive is for bindings that link all of MLIR into one library of their own.
gpu_validation_library(CAPI
  Validation.cpp

  LINK Passes
  )

# The shared library is for a process that uses the shared MLIR, or none.
set(empty ${CMAKE_CURRENT_BINARY_DIR}/GPUValidationC.cpp)
file(CONFIGURE OUTPUT ${empty} CONTENT "")
add_library(GPUValidationC SHARED ${empty})
target_link_libraries(GPUValidationC PRIVATE GPUValidationCAPI MLIR LLVM)
target_link_options(GPUValidationC PRIVATE
  LINKER:--undefined=mlirGPUValidationCheckBuffer LINKER:--no-undefined)
foreach(target GPUValidationCAPI GPUValidationC)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
target_include_directories(GPUValidationC SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS}>")

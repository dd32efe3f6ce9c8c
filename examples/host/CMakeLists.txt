# A host in C that tests each dispatch against a generated header.
cmake_minimum_required(VERSION 3.24)
project(checked LANGUAGES C)

if(NOT COMMAND gpu_validation_header)
  find_package(GPUValidation REQUIRED)
endif()

gpu_validation_header(fill-header SOURCES fill.wgsl OUTPUT fill.h DEVICES webgpu)
add_executable(checked checked.c)
target_link_libraries(checked PRIVATE fill-header)

enable_testing()
add_test(NAME checked COMMAND checked 100 400)

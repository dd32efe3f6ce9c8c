# The runner links only the Vulkan loader, so it can be copied to any machine
# with a GPU.
find_package(Vulkan)
if(NOT Vulkan_FOUND)
  message(STATUS "No Vulkan loader: tests that run kernels are left out")
  return()
endif()

add_executable(vulkan-runner Context.cpp Graphics.cpp Job.cpp Main.cpp)
target_link_libraries(vulkan-runner PRIVATE Vulkan::Vulkan)
target_compile_options(vulkan-runner PRIVATE
  -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${GPU_VALIDATION_WERROR}>:-Werror>)

add_executable(example-host ${PROJECT_SOURCE_DIR}/examples/host/host.cpp)
target_include_directories(example-host SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(example-host PRIVATE
  -O0 -Wall -Wextra $<$<BOOL:${GPU_VALIDATION_WERROR}>:-Werror>)
target_link_libraries(example-host PRIVATE Vulkan::Vulkan LLVM)

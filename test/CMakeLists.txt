add_subdirectory(Runner)

# Writes the reference pages that come from the code's tables.
add_executable(print-reference Tools/PrintReference.cpp)
gpu_validation_configure(print-reference)
target_link_libraries(print-reference PRIVATE GPUValidationReport MLIR LLVM)

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS Unit/*Test.cpp)
add_executable(unit-tests ${unit_sources})
gpu_validation_configure(unit-tests)
# The tests' own code need not be fast, and this halves their build time.
target_compile_options(unit-tests PRIVATE -O0)
target_link_libraries(unit-tests PRIVATE
  GPUValidationImport GPUValidationTransforms GTest::gtest_main MLIR LLVM)
add_test(NAME unit COMMAND unit-tests --gtest_brief=1)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(GPU_VALIDATION_LIT NAMES lit llvm-lit REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${GPU_VALIDATION_LIT} --succinct --verbose
  --no-progress-bar --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})

if(GPU_VALIDATION_FUZZ)
  file(GLOB fuzzers CONFIGURE_DEPENDS Fuzz/*Fuzzer.cpp)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    gpu_validation_configure(${name})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${name} PRIVATE
      GPUValidationChecks GPUValidationImport MLIR LLVM)
  endforeach()
endif()

add_subdirectory(Runner)

# Writes the reference pages that come from the code's tables.
add_executable(print-reference Tools/PrintReference.cpp)
gpu_validation_configure(print-reference)
target_link_libraries(print-reference PRIVATE GPUValidationMLIRReader GPUValidationReport MLIR LLVM)

add_executable(evaluate-formulas Tools/EvaluateFormulas.cpp)
gpu_validation_configure(evaluate-formulas)
target_link_libraries(evaluate-formulas PRIVATE GPUValidationKernel MLIR LLVM)

function(add_reference_page page definitions)
  set(source ${PROJECT_SOURCE_DIR}/include/gpu-validation/${definitions})
  set(output ${PROJECT_BINARY_DIR}/docs/${page}.md)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/docs)
  add_custom_command(OUTPUT ${output}
    COMMAND mlir-tblgen ${ARGN} ${source} -o ${output} -d ${output}.d
            "-I$<JOIN:${MLIR_INCLUDE_DIRS},;-I>" -I${PROJECT_SOURCE_DIR}/include
    DEPENDS ${source} DEPFILE ${output}.d COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${page}-page ALL DEPENDS ${output})
endfunction()
add_reference_page(dialect Dialect/Ops.td -gen-dialect-doc -dialect=gpu_validation)
add_reference_page(passes Passes/Passes.td -gen-pass-doc)

add_executable(c-api-test CAPI/c-api.c)
target_compile_options(c-api-test PRIVATE -std=c99 -Wall -Wextra
  $<$<BOOL:${GPU_VALIDATION_WERROR}>:-Werror>)
# Debian has MLIR's own C API only as archives, which the shared library serves.
target_link_libraries(c-api-test PRIVATE GPUValidationC
  $<TARGET_FILE:MLIRCAPIIR> $<TARGET_FILE:MLIRCAPIGPU> MLIR LLVM)
set_target_properties(c-api-test PROPERTIES LINKER_LANGUAGE CXX)

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS Unit/*Test.cpp)
add_executable(unit-tests ${unit_sources})
gpu_validation_configure(unit-tests)
# The tests' own code need not be fast, and this halves their build time.
target_compile_options(unit-tests PRIVATE -O0)
target_include_directories(unit-tests SYSTEM PRIVATE ${SPIRV_HEADERS_DIR})
target_link_libraries(unit-tests PRIVATE
  GPUValidationPasses GTest::gtest_main MLIR LLVM)
add_test(NAME unit COMMAND unit-tests --gtest_brief=1)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(GPU_VALIDATION_LIT NAMES lit llvm-lit REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${GPU_VALIDATION_LIT} --succinct --verbose
  --no-progress-bar --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB fuzzers CONFIGURE_DEPENDS Fuzz/*Fuzzer.cpp)
if(GPU_VALIDATION_FUZZ)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    gpu_validation_configure(${name})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${name} PRIVATE GPUValidationTooling MLIR LLVM)
  endforeach()
else()
  # These are linked elsewhere. Compiling them here keeps them current, and
  # gives clang-tidy their flags.
  add_library(unlinked-objects OBJECT
    ${fuzzers} ${PROJECT_SOURCE_DIR}/examples/compiler/Tune.cpp)
  gpu_validation_configure(unlinked-objects)
  target_compile_options(unlinked-objects PRIVATE -O0)
endif()

include_directories(${MLIR_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/include)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/Dialect
                    ${CMAKE_CURRENT_BINARY_DIR}/Passes)

set(LLVM_TARGET_DEFINITIONS Dialect/Attributes.td)
mlir_tablegen(Dialect/Dialect.h.inc -gen-dialect-decls -dialect=gpu_validation)
mlir_tablegen(Dialect/Dialect.cpp.inc -gen-dialect-defs -dialect=gpu_validation)
mlir_tablegen(Dialect/Attributes.h.inc -gen-attrdef-decls)
mlir_tablegen(Dialect/Attributes.cpp.inc -gen-attrdef-defs)

set(LLVM_TARGET_DEFINITIONS Dialect/Ops.td)
mlir_tablegen(Dialect/Ops.h.inc -gen-op-decls)
mlir_tablegen(Dialect/Ops.cpp.inc -gen-op-defs)

set(LLVM_TARGET_DEFINITIONS Passes/Passes.td)
mlir_tablegen(Passes/Passes.h.inc -gen-pass-decls -name GPUValidation)

add_public_tablegen_target(GPUValidationIncGen)

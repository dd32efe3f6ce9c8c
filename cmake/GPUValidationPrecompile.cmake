# Precompiles the headers of LLVM and MLIR, which otherwise take most of the
# build's time to parse. No header of this project belongs here, so that editing
# one never rebuilds everything. Each source must still include what it uses:
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON builds without any of this.

# ccache stores a file that uses a precompiled header only if it is told to
# overlook two things, and neither can give a stale result here. It would miss a
# changed #define by hashing the preprocessor's output, but in depend mode it
# hashes the files themselves. It would miss __DATE__ and __TIME__, but
# -Wdate-time keeps those out.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "^[^;]*ccache$")
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()

# gpu_validation_precompile(Name HEADER... [FOR Library...]) precompiles the
# headers for the given libraries.
function(gpu_validation_precompile name)
  cmake_parse_arguments(ARG "" "" "FOR" ${ARGN})
  foreach(library IN LISTS ARG_FOR)
    set(GPU_VALIDATION_HEADERS_FOR_${library} ${name} PARENT_SCOPE)
  endforeach()
  set(target GPUValidation${name}Headers)
  set(source ${PROJECT_BINARY_DIR}/${target}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
  gpu_validation_set_flags(${target})
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  # Without the headers' times, the same input always gives the same file.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

set(llvm_headers
  array cmath deque map optional set string variant vector
  llvm/ADT/APFloat.h
  llvm/ADT/APSInt.h
  llvm/ADT/BitVector.h
  llvm/ADT/DenseMap.h
  llvm/ADT/DenseSet.h
  llvm/ADT/MapVector.h
  llvm/ADT/STLExtras.h
  llvm/ADT/SetVector.h
  llvm/ADT/SmallBitVector.h
  llvm/ADT/SmallPtrSet.h
  llvm/ADT/StringExtras.h
  llvm/ADT/StringMap.h
  llvm/ADT/StringSet.h
  llvm/ADT/StringSwitch.h
  llvm/ADT/TypeSwitch.h
  llvm/Support/CommandLine.h
  llvm/Support/Error.h
  llvm/Support/FileSystem.h
  llvm/Support/FormatVariadic.h
  llvm/Support/JSON.h
  llvm/Support/MemoryBuffer.h
  llvm/Support/Path.h
  llvm/Support/SourceMgr.h
  llvm/Support/raw_ostream.h
  )
set(ir_headers
  mlir/Bytecode/BytecodeOpInterface.h
  mlir/IR/Builders.h
  mlir/IR/BuiltinOps.h
  mlir/IR/DialectImplementation.h
  mlir/IR/Matchers.h
  mlir/IR/Threading.h
  mlir/IR/TypeUtilities.h
  )

# Every library that is not named below gets this one.
gpu_validation_precompile(LLVM ${llvm_headers})

gpu_validation_precompile(IR ${llvm_headers} ${ir_headers}
  FOR CAPI Checks CommonReader Kernel SPIRVReader WGSLReader)

gpu_validation_precompile(Dialects ${llvm_headers} ${ir_headers}
  mlir/Analysis/DataFlowFramework.h
  mlir/Dialect/Affine/IR/AffineOps.h
  mlir/Dialect/Arith/IR/Arith.h
  mlir/Dialect/Func/IR/FuncOps.h
  mlir/Dialect/GPU/IR/GPUDialect.h
  mlir/Dialect/Index/IR/IndexOps.h
  mlir/Dialect/Math/IR/Math.h
  mlir/Dialect/MemRef/IR/MemRef.h
  mlir/Dialect/SCF/IR/SCF.h
  mlir/Dialect/SPIRV/IR/SPIRVDialect.h
  mlir/Dialect/SPIRV/IR/SPIRVOps.h
  mlir/Dialect/SPIRV/IR/TargetAndABI.h
  mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h
  mlir/Dialect/UB/IR/UBOps.h
  mlir/Dialect/Vector/IR/VectorOps.h
  mlir/IR/Dominance.h
  mlir/Pass/Pass.h
  mlir/Pass/PassManager.h
  mlir/Transforms/DialectConversion.h
  FOR Advisor Dialect Driver MLIRReader Passes Server Target Tooling)

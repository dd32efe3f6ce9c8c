# How this project's own libraries and tools are compiled and linked.

# Gives `target` the project's include paths and flags. All code is position
# independent, since a precompiled header serves only the flags it was made with.
function(gpu_validation_set_flags target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM PUBLIC
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wdate-time
    -Wno-unused-parameter -Wno-missing-field-initializers
    -fPIC -fno-exceptions -ffunction-sections -fdata-sections
    -fvisibility-inlines-hidden
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${GPU_VALIDATION_WERROR}>:-Werror>)
endfunction()

# gpu_validation_configure(TARGET [HEADERS Name]) makes TARGET compile against
# this project's headers, and one that GPUValidationPrecompile.cmake names.
function(gpu_validation_configure target)
  cmake_parse_arguments(ARG "" "HEADERS" "" ${ARGN})
  gpu_validation_set_flags(${target})
  add_dependencies(${target} GPUValidationIncGen)
  if(ARG_HEADERS)
    target_precompile_headers(${target}
      REUSE_FROM GPUValidation${ARG_HEADERS}Headers)
  endif()
endfunction()

# Compiles the sources of each folder of `target` in batches, which halves the
# time: every file would otherwise instantiate and optimize the same templates.
# So two files in one folder must not give one name to different things.
function(gpu_validation_batch_sources target)
  if(NOT GPU_VALIDATION_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}
      OUTPUT_VARIABLE relative)
    cmake_path(GET relative PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    list(LENGTH earlier_${folder} position)
    list(APPEND earlier_${folder} ${source})
    math(EXPR batch "${position} / 14")
    set_source_files_properties(${source} PROPERTIES
      UNITY_GROUP ${folder}_${batch})
  endforeach()
endfunction()

# gpu_validation_library(Name SOURCE... [LINK Name...]) adds the archive
# GPUValidation<Name>. It names no MLIR library: each tool chooses between the
# shared library and the archives.
function(gpu_validation_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  set(target GPUValidation${name})
  add_library(${target} STATIC ${ARG_UNPARSED_ARGUMENTS})
  set(headers LLVM)
  if(DEFINED GPU_VALIDATION_HEADERS_FOR_${name})
    set(headers ${GPU_VALIDATION_HEADERS_FOR_${name}})
  endif()
  gpu_validation_configure(${target} HEADERS ${headers})
  # A subfolder may still add sources.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL gpu_validation_batch_sources ${target})")
  list(TRANSFORM ARG_LINK PREPEND GPUValidation)
  target_link_libraries(${target} PUBLIC ${ARG_LINK})
  set_property(GLOBAL APPEND PROPERTY GPU_VALIDATION_LIBRARIES ${target})
endfunction()

# Sets `out` to the archives that linking the given imported targets needs, and
# `out`_SYSTEM to the other libraries. MLIR's exported targets name the shared
# LLVM library, which is left out.
function(gpu_validation_collect_archives out)
  set(pending ${ARGN})
  set(seen LLVM MLIR)
  set(archives)
  set(system)
  while(pending)
    list(POP_FRONT pending library)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library "${library}")
    if(library IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${library})
    if(library MATCHES "^(MLIR|LLVM)" AND TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(type STREQUAL "STATIC_LIBRARY")
        list(APPEND archives $<TARGET_FILE:${library}>)
      endif()
      get_target_property(needs ${library} INTERFACE_LINK_LIBRARIES)
      if(needs)
        list(APPEND pending ${needs})
      endif()
    elseif(NOT library MATCHES "libz3")
      list(APPEND system ${library})
    endif()
  endwhile()
  set(${out} ${archives} PARENT_SCOPE)
  set(${out}_SYSTEM ${system} PARENT_SCOPE)
endfunction()

# Links the executable `target` to the archives of MLIR and LLVM. Loading the
# shared libraries takes several times longer than checking a kernel does.
function(gpu_validation_link_mlir_statically target)
  get_property(dialects GLOBAL PROPERTY MLIR_DIALECT_LIBS)
  get_property(conversions GLOBAL PROPERTY MLIR_CONVERSION_LIBS)
  get_property(extensions GLOBAL PROPERTY MLIR_EXTENSION_LIBS)
  gpu_validation_collect_archives(archives
    ${dialects} ${conversions} ${extensions} MLIRParser MLIRRegisterAllExtensions
    MLIRBytecodeWriter MLIRSPIRVSerialization
    LLVMAsmParser LLVMBitWriter LLVMFrontendOpenMP LLVMSupportLSP)
  # Ours join the group, since GNU ld looks only forwards for a symbol.
  get_property(ours GLOBAL PROPERTY GPU_VALIDATION_LIBRARIES)
  list(TRANSFORM ours REPLACE ".+" "$<TARGET_FILE:\\0>")
  target_link_libraries(${target} PRIVATE
    -Wl,--start-group ${ours} ${archives} -Wl,--end-group ${archives_SYSTEM})
  target_link_options(${target} PRIVATE
    -no-pie -Wl,--gc-sections -Wl,--as-needed)
  # Loading the C++ library is a third of the time for a small shader. Not every
  # system has its archive.
  include(CheckLinkerFlag)
  set(runtime -static-libstdc++ -static-libgcc)
  check_linker_flag(CXX "${runtime}" GPU_VALIDATION_HAS_STATIC_RUNTIME)
  if(GPU_VALIDATION_HAS_STATIC_RUNTIME)
    target_link_options(${target} PRIVATE ${runtime})
  endif()
endfunction()

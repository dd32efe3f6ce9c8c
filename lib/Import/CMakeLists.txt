find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp11 REQUIRED
  DOC "The include folder of SPIRV-Headers (Debian's spirv-headers)")

# Writes <Kind>Names.inc, a list of {number, "name"} for one of SPIR-V's enums.
function(gpu_validation_spirv_names kind)
  set(header ${SPIRV_HEADERS_DIR}/spirv/unified1/spirv.h)
  set(pattern "^ *Spv${kind}([A-Za-z0-9_]+) = ([0-9]+),$")
  file(STRINGS ${header} names REGEX "${pattern}")
  list(TRANSFORM names REPLACE "${pattern}" "{\\2, \"\\1\"},\n")
  string(CONCAT names ${names})
  file(CONFIGURE OUTPUT ${kind}Names.inc CONTENT "${names}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endfunction()
gpu_validation_spirv_names(BuiltIn)
gpu_validation_spirv_names(Capability)
gpu_validation_spirv_names(Op)

gpu_validation_library(Import
  ShaderBuilder.cpp
  Specializer.cpp
  SPIRV/Binary.cpp
  SPIRV/BlockLayouts.cpp
  SPIRV/Constants.cpp
  SPIRV/Declarations.cpp
  SPIRV/Folding.cpp
  SPIRV/Grammar.cpp
  SPIRV/ImportSPIRV.cpp
  SPIRV/Interface.cpp
  SPIRV/InvalidSizes.cpp
  SPIRV/Module.cpp
  SPIRV/PrivateMemory.cpp
  SPIRV/Reach.cpp
  SPIRV/StageAmounts.cpp
  SPIRV/Types.cpp
  SPIRV/Uses.cpp
  SPIRV/Behaviour/BinaryCode.cpp
  SPIRV/Behaviour/BinaryTypes.cpp
  SPIRV/Behaviour/EntryReader.cpp
  SPIRV/Behaviour/FunctionReader.cpp
  WGSL/Arithmetic.cpp
  WGSL/Builtins.cpp
  WGSL/Folder.cpp
  WGSL/ImportWGSL.cpp
  WGSL/Lexer.cpp
  WGSL/Names.cpp
  WGSL/Operators.cpp
  WGSL/Parser.cpp
  WGSL/Resolver.cpp
  WGSL/StageFacts.cpp
  WGSL/Statements.cpp
  WGSL/TermParser.cpp
  WGSL/Terms.cpp
  WGSL/TextureUses.cpp
  WGSL/TypeNames.cpp
  WGSL/Typer.cpp
  WGSL/Types.cpp
  WGSL/VectorArithmetic.cpp
  WGSL/Behaviour/Computations.cpp
  WGSL/Behaviour/EntryReader.cpp
  WGSL/Behaviour/FileCode.cpp
  WGSL/Behaviour/ReadBuiltins.cpp
  WGSL/Behaviour/ReadExpressions.cpp
  WGSL/Behaviour/ReadStatements.cpp
  LINK Dialect Reading Vulkan
  )
target_include_directories(GPUValidationImport PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(GPUValidationImport SYSTEM PRIVATE
  ${SPIRV_HEADERS_DIR})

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

# Writes GLSLNames.inc, a list of {number, "name"} for GLSL.std.450.
set(header ${SPIRV_HEADERS_DIR}/spirv/unified1/GLSL.std.450.h)
set(pattern "^ *GLSLstd450([A-Za-z0-9]+) = ([0-9]+),.*$")
file(STRINGS ${header} names REGEX "${pattern}")
list(TRANSFORM names REPLACE "${pattern}" "{\\2, \"\\1\"},\n")
string(CONCAT names ${names})
file(CONFIGURE OUTPUT GLSLNames.inc CONTENT "${names}")

gpu_validation_library(SPIRVReader
  Binary.cpp
  BlockLayouts.cpp
  Constants.cpp
  Declarations.cpp
  Folding.cpp
  Grammar.cpp
  ReadSPIRV.cpp
  Interface.cpp
  InvalidSizes.cpp
  Module.cpp
  PrivateMemory.cpp
  Reach.cpp
  Requirements.cpp
  StageAmounts.cpp
  Types.cpp
  Uses.cpp
  Behaviour/BinaryCode.cpp
  Behaviour/BinaryTypes.cpp
  Behaviour/EntryReader.cpp
  Behaviour/FunctionReader.cpp
  Instructions/SPIRVArithmetic.cpp
  Instructions/SPIRVFloats.cpp
  Instructions/SPIRVGroups.cpp
  Instructions/SPIRVImages.cpp
  Instructions/SPIRVMemory.cpp
  Instructions/SPIRVOrdering.cpp
  Instructions/SPIRVOthers.cpp
  Instructions/SPIRVValues.cpp

  LINK CommonReader
  )
target_include_directories(GPUValidationSPIRVReader PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(GPUValidationSPIRVReader SYSTEM PRIVATE
  ${SPIRV_HEADERS_DIR})

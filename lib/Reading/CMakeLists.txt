find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp11 REQUIRED
  DOC "The include folder of SPIRV-Headers (Debian's spirv-headers)")

# Writes GLSLNames.inc, a list of {number, "name"} for GLSL.std.450.
set(header ${SPIRV_HEADERS_DIR}/spirv/unified1/GLSL.std.450.h)
set(pattern "^ *GLSLstd450([A-Za-z0-9]+) = ([0-9]+),.*$")
file(STRINGS ${header} names REGEX "${pattern}")
list(TRANSFORM names REPLACE "${pattern}" "{\\2, \"\\1\"},\n")
string(CONCAT names ${names})
file(CONFIGURE OUTPUT GLSLNames.inc CONTENT "${names}")

gpu_validation_library(Reading
  DataType.cpp
  FlowGraph.cpp
  Idioms.cpp
  Inliner.cpp
  Memory.cpp
  SPIRVArithmetic.cpp
  SPIRVGroups.cpp
  SPIRVMemory.cpp
  SPIRVValues.cpp
  LINK Program Support
  )
target_include_directories(GPUValidationReading PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(GPUValidationReading SYSTEM PRIVATE
  ${SPIRV_HEADERS_DIR})

gpu_validation_library(Report
  DeviceGuides.cpp
  Diagnostics.cpp
  JSONReader.cpp
  JSONWriter.cpp
  Matrix.cpp
  MemoryGuides.cpp
  ProgramGuides.cpp
  Rules.cpp
  SARIF.cpp
  SourceLines.cpp
  LINK Checks
  )
set_property(SOURCE SARIF.cpp PROPERTY
  COMPILE_DEFINITIONS GPU_VALIDATION_VERSION="${PROJECT_VERSION}")

gpu_validation_library(Report
  Causes.cpp
  DeviceGuides.cpp
  Diagnostics.cpp
  Fingerprint.cpp
  FleetReport.cpp
  Header/Dispatch.cpp
  Header/Header.cpp
  Header/Prelude.cpp
  Header/Structs.cpp
  Header/Tests.cpp
  Header/Text.cpp
  JSONReader.cpp
  JSONWriter.cpp
  Matrix.cpp
  MemoryGuides.cpp
  Overview.cpp
  ProgramGuides.cpp
  ProjectGuides.cpp
  Rules.cpp
  SARIF.cpp
  SourceLines.cpp
  Table.cpp
  TextReport.cpp
  Variants.cpp
  Wording/Caveats.cpp
  Wording/Formulas.cpp
  Wording/Witnesses.cpp
  LINK Checks
  )
set_property(SOURCE SARIF.cpp PROPERTY
  COMPILE_DEFINITIONS GPU_VALIDATION_VERSION="${PROJECT_VERSION}")

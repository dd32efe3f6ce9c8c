gpu_validation_library(Input
  Build.cpp
  Folders.cpp
  GLSL.cpp
  InputKind.cpp
  Loader.cpp
  MemoryCap.cpp
  Nesting.cpp
  ParseMLIR.cpp
  PathPattern.cpp
  Source.cpp
  Verify.cpp
  LINK Transforms
  )

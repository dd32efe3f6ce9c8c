gpu_validation_library(Analysis
  BuiltIns.cpp
  Kernel.cpp
  Needs.cpp
  Quantity.cpp
  ShaderFacts.cpp
  LINK Dialect
  )
add_subdirectory(Catalog)

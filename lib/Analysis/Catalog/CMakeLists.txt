target_sources(GPUValidationAnalysis PRIVATE
  Allocations.cpp
  ArithmeticOps.cpp
  Captures.cpp
  Catalog.cpp
  ControlOps.cpp
  Extents.cpp
  Layout.cpp
  MemoryOps.cpp
  Signature.cpp
  SubgroupOps.cpp
  Types.cpp
  VectorOps.cpp
  )

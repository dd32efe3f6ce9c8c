gpu_validation_library(CommonReader
  DataType.cpp
  FlowGraph.cpp
  Idioms.cpp
  Inliner.cpp
  Memory.cpp
  ShaderBuilder.cpp
  Specializer.cpp

  LINK Dialect Kernel
  )

gpu_validation_library(CommonReader
  Blocks.cpp
  DataType.cpp
  FlowGraph.cpp
  Idioms.cpp
  Images.cpp
  Inliner.cpp
  Limits.cpp
  Memory.cpp
  Objects.cpp
  Specializer.cpp

  LINK Kernel
  )

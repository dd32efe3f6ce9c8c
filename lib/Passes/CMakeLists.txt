gpu_validation_library(Passes
  PassOutput.cpp
  Passes.cpp

  LINK Tooling
  )

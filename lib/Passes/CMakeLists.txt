gpu_validation_library(Passes
  AfterEach.cpp
  KernelChanges.cpp
  OptionText.cpp
  PassOutput.cpp
  Passes.cpp

  LINK Tooling
  )

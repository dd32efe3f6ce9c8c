gpu_validation_library(Passes
  AfterEach.cpp
  AssertConditions.cpp
  Barriers/Choice.cpp
  Barriers/HittingSet.cpp
  Barriers/Placement.cpp
  Barriers/Sites.cpp
  KernelChanges.cpp
  OptionText.cpp
  PassOutput.cpp
  Passes.cpp

  LINK Tooling
  )

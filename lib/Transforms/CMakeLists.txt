gpu_validation_library(Transforms
  CheckSpecialized.cpp
  ChipTargets.cpp
  Compiler.cpp
  DeviceSelector.cpp
  EmbedBinaries.cpp
  PassOutput.cpp
  Passes.cpp
  Specialize.cpp
  StoreHazards.cpp
  TargetEnv.cpp
  Validate.cpp
  Validation.cpp
  LINK Advisor Report Target
  )

gpu_validation_library(Transforms
  DeviceSelector.cpp
  Passes.cpp
  TargetEnv.cpp
  Validate.cpp
  LINK Advisor Report
  )

gpu_validation_library(Transforms
  CheckSpecialized.cpp
  DeviceSelector.cpp
  Passes.cpp
  Specialize.cpp
  TargetEnv.cpp
  Validate.cpp
  LINK Advisor Report
  )

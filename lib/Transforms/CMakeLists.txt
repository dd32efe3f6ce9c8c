gpu_validation_library(Transforms
  CheckSpecialized.cpp
  DeviceSelector.cpp
  Passes.cpp
  Specialize.cpp
  StoreHazards.cpp
  TargetEnv.cpp
  Validate.cpp
  LINK Advisor Report
  )

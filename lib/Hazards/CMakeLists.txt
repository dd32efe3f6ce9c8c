gpu_validation_library(Hazards
  Assess.cpp
  LINK Support
  )

gpu_validation_library(Advisor
  AccessPattern.cpp
  Advice.cpp
  Choice.cpp
  Fit.cpp
  FitProof.cpp
  FitRewrite.cpp
  Positions.cpp
  Sizes.cpp
  LINK Analysis Checks Device
  )

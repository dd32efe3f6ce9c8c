gpu_validation_library(Advisor
  AccessPattern.cpp
  Advice.cpp
  Choice.cpp
  Fit.cpp
  FitObstacles.cpp
  FitRewrite.cpp
  MemoryCost.cpp
  Positions.cpp
  SizeReliance.cpp
  Sizes.cpp
  LINK Checks
  )

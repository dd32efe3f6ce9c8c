gpu_validation_library(Checks
  Checks.cpp
  ContractChecks.cpp
  DispatchChecks.cpp
  FeatureChecks.cpp
  Finding.cpp
  Judge.cpp
  LeastDevice.cpp
  MatrixChecks.cpp
  ResourceChecks.cpp
  SubgroupChecks.cpp
  SubgroupSizeChecks.cpp
  WorkgroupChecks.cpp
  LINK Analysis
  )

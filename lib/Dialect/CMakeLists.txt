gpu_validation_library(Dialect
  Attributes.cpp
  Dialect.cpp
  Policy.cpp
  ShaderOps.cpp
  LINK Device
  )

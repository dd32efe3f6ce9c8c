gpu_validation_library(Dialect
  Attributes.cpp
  Dialect.cpp
  OpMeaning.cpp
  Policy.cpp
  ShaderOps.cpp
  LINK Device
  )

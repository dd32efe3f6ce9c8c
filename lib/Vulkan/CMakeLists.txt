gpu_validation_library(Vulkan
  BlockLayout.cpp
  Capabilities.cpp
  Features.cpp
  MemoryLayout.cpp
  Stages.cpp
  LINK Device
  )

gpu_validation_library(Device
  Device.cpp
  DeviceFile.cpp
  Fields.cpp
  PortableProfiles.cpp
  Printing.cpp
  ProfileWriter.cpp
  Profiles.cpp
  RealProfiles.cpp
  Settings.cpp
  Statements.cpp
  Vocabulary.cpp
  LINK Support
  )

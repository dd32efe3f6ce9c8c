gpu_validation_library(Project
  Audit.cpp
  Baseline.cpp
  Check.cpp
  Choices.cpp
  Dependencies.cpp
  Devices.cpp
  Exception.cpp
  Places.cpp
  Plan.cpp
  ProjectFile.cpp
  Settings.cpp
  SettingsReader.cpp
  Workload.cpp
  YAML.cpp
  LINK Input
  )

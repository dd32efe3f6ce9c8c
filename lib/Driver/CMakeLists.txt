gpu_validation_library(Driver
  AdviseCommand.cpp
  CheckCommand.cpp
  CompileCommand.cpp
  Console.cpp
  Depfile.cpp
  Dialects.cpp
  Driver.cpp
  FleetCommands.cpp
  HeaderCommand.cpp
  InfoCommands.cpp
  Options.cpp
  PrintPrograms.cpp
  ProgressLine.cpp
  Reporting.cpp
  RequireCommand.cpp
  Session.cpp
  LINK Server
  )
set_property(SOURCE Driver.cpp PROPERTY
  COMPILE_DEFINITIONS GPU_VALIDATION_VERSION="${PROJECT_VERSION}")

gpu_validation_library(Driver
  AdviseCommand.cpp
  CheckCommand.cpp
  CompileCommand.cpp
  Console.cpp
  Dialects.cpp
  Driver.cpp
  Folders.cpp
  InfoCommands.cpp
  Input.cpp
  InputKind.cpp
  Nesting.cpp
  Options.cpp
  ParseMLIR.cpp
  PrintPrograms.cpp
  ProgressLine.cpp
  Reporting.cpp
  RequireCommand.cpp
  Session.cpp
  Verify.cpp
  LINK Import Target Transforms
  )
set_property(SOURCE Driver.cpp PROPERTY
  COMPILE_DEFINITIONS GPU_VALIDATION_VERSION="${PROJECT_VERSION}")

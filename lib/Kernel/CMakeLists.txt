gpu_validation_library(Kernel
  Formula/Formula.cpp
  Formula/Parser.cpp
  Formula/Printer.cpp
  DataBlock.cpp
  Finding.cpp
  Kernel.cpp
  Locations.cpp
  Needs.cpp
  Program/Builder.cpp
  Program/Draft.cpp
  Program/Finish.cpp
  Program/Fold.cpp
  Program/HostValues.cpp
  Program/Identities.cpp
  Program/LinearForm.cpp
  Program/Printer.cpp
  Program/Promote.cpp
  Program/Prune.cpp
  Program/Simplify.cpp
  Program/Variables.cpp
  Program/Verifier.cpp

  LINK Vulkan
  )

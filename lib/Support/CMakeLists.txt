gpu_validation_library(Support
  Files.cpp
  JSON.cpp
  Quantity.cpp
  RuleTable.cpp
  Specialization.cpp
  Spelling.cpp
  )

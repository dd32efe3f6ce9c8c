# A rule's file needs no line here.
file(GLOB rules CONFIGURE_DEPENDS Rules/*.cpp)
gpu_validation_library(Hazards
  Arithmetic.cpp
  Assess.cpp
  Conditions.cpp
  Coverage.cpp
  Crowding.cpp
  Defaults.cpp
  Flow.cpp
  Functions.cpp
  Guard.cpp
  HostLimits.cpp
  Inquiry.cpp
  Interpreter.cpp
  Lanes.cpp
  LoopSurvey.cpp
  Loops.cpp
  Memory.cpp
  Ordering.cpp
  Overlap.cpp
  Polynomials.cpp
  Prover.cpp
  RaceWitness.cpp
  Scenario.cpp
  Subgroups.cpp
  Survey.cpp
  Trace.cpp
  Witness.cpp
  Wording.cpp
  Writers.cpp
  ${rules}
  LINK Program Support
  )

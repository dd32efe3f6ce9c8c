# A rule's file needs no line here.
file(GLOB rules CONFIGURE_DEPENDS Rules/*.cpp)

gpu_validation_library(Engine
  Assess.cpp
  Policy.cpp
  Prove/Bounds.cpp
  Prove/Coverage.cpp
  Prove/Formulas.cpp
  Prove/Ordering.cpp
  Prove/Overlap.cpp
  Prove/OverlapOfData.cpp
  Prove/Premises.cpp
  Prove/Stretches.cpp
  Prove/Tickets.cpp
  Refute/Flow.cpp
  Refute/HostValues.cpp
  Refute/Incidents.cpp
  Refute/Machine/ControlFlow.cpp
  Refute/Machine/Interpreter.cpp
  Refute/Machine/Ledger.cpp
  Refute/Machine/Memory.cpp
  Refute/Machine/Ordering.cpp
  Refute/Machine/Plan.cpp
  Refute/Machine/Races.cpp
  Refute/Machine/Subgroups.cpp
  Refute/Machine/Values.cpp
  Refute/Scenario.cpp
  Refute/Search.cpp
  Refute/Testimony.cpp
  Refute/Writers.cpp
  Run/Arithmetic.cpp
  Run/DataSurvey.cpp
  Run/FastDivisions.cpp
  Run/Influence.cpp
  Run/Interpreter.cpp
  Run/Invariants.cpp
  Run/LoopSurvey.cpp
  Run/Loops.cpp
  Run/Memory.cpp
  Run/PrintTrace.cpp
  Run/Subgroups.cpp
  Run/Survey.cpp
  Run/Trace.cpp
  Run/Wrapping.cpp
  Values/Functions.cpp
  Values/Guard.cpp
  Values/HostLimits.cpp
  Values/Lanes.cpp
  Values/Polynomials.cpp
  Values/Prover.cpp
  ${rules}

  LINK Kernel
  )

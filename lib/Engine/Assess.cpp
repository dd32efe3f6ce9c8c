//===- Assess.cpp - Applying the rules to a program -----------------------===//

#include "Engine/Rules/Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether code that was not read could break `property`.
static bool endangers(const program::Unread &code, Property property) {
  switch (property) {
  case Property::Barriers:
    return code.mayHoldHazards;
  case Property::WorkgroupRaces:
    return code.touches.workgroup;
  case Property::BufferRaces:
  case Property::BufferBounds:
    return code.touches.buffers;
  case Property::LocalBounds:
  case Property::Initialization:
    return code.touches.workgroup || code.touchesPrivate;
  }
  llvm_unreachable("unknown property");
}

/// Leaves unproved what the trace does not show.
static void addBlindSpots(Inquiry &inquiry) {
  const Program &program = inquiry.program;
  for (Property property : allProperties) {
    if (!inquiry.trace.isComplete)
      inquiry.addGap(property, noNode,
                     "the kernel is too large to be followed");
    for (const Event &event : inquiry.getEvents(Event::Kind::Unread))
      if (const program::Unread &code =
              program.unread[program[event.node].datum];
          endangers(code, property))
        inquiry.addGap(property, event.node, explain(code));
  }
}

Assessment engine::assess(const Program &program, const Dispatch &dispatch) {
  static constexpr std::pair<Rule, void (*)(Inquiry &)> rules[] = {
#define RULE(...)
#define HAZARD(name, ...) {Rule::name, find##name},
#include "gpu-validation/Support/Rules.def"
      {Rule::Unproved, addBlindSpots}};

  Survey survey(program);
  Defaults defaults(survey, dispatch);
  Trace sliced(survey, dispatch, /*hasValues=*/false);
  interpret(survey, sliced);
  // Most kernels are proved by their slice, and never need this.
  std::optional<Trace> whole;

  Assessment assessment;
  for (auto [rule, apply] : rules) {
    Inquiry inquiry(rule, survey, defaults, sliced);
    apply(inquiry);
    bool isWholeShorter = rule == Rule::Unproved && whole && !whole->isComplete;
    if (!inquiry.lacksValues && !isWholeShorter) {
      inquiry.conclude(assessment);
      continue;
    }
    if (!whole)
      interpret(survey, whole.emplace(survey, dispatch, /*hasValues=*/true));
    Inquiry second(rule, survey, defaults, *whole);
    apply(second);
    second.conclude(assessment);
  }

  // A condition is of no use to a proof that fails anyway.
  llvm::erase_if(assessment.conditions, [&](const Reservation &condition) {
    return assessment.proofs[condition.property] != Proof::Conditional;
  });
  llvm::erase_if(assessment.gaps, [&](const Reservation &gap) {
    return assessment.proofs[gap.property] != Proof::Unproved;
  });
  assessment.dependsOnSubgroupSize =
      sliced.dependsOnSubgroupSize || (whole && whole->dependsOnSubgroupSize);
  return assessment;
}

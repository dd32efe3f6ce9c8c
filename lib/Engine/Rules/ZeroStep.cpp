//===- ZeroStep.cpp - Divisors and steps that are zero --------------------===//

#include "Inquiry.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static std::vector<Hint> hintAtSource(Inquiry &inquiry, NodeId value,
                                      Hint::Kind kind) {
  if (inquiry.program[value].operands.empty() ||
      inquiry.program[value].opcode == Opcode::Default)
    return {};
  return {inquiry.makeHint(kind, value)};
}

static void checkDivision(Inquiry &inquiry, const Event &event) {
  NodeId divisor = inquiry.program[event.node].operands[1];
  if (event.value.isConstant() && event.value != 0)
    return inquiry.noteDefaults(event.node,
                                inquiry.influences.defaults.ofValue(divisor));
  Witness witness = {Witness::Kind::ZeroDivisor};
  witness.hints = hintAtSource(inquiry, divisor, Hint::Kind::Divisor);
  inquiry.reportUndefined(event, inquiry.algebra.isZero(event.value),
                          std::move(witness));
}

static void checkStall(Inquiry &inquiry, const Event &event) {
  Inquiry::Charge charge = {event.node, {Witness::Kind::EndlessLoop}};
  bool hasIdleCounter = false;
  for (auto [part, change] :
       llvm::zip(inquiry.survey.getLoop(event.node).parts, event.operands)) {
    if (!part.isTested || part.step == noNode)
      continue;
    Influence::Set set = inquiry.influences.defaults.ofValue(part.step);
    if (change.isConstant() && change != 0) {
      inquiry.noteDefaults(event.node, set);
      continue;
    }
    hasIdleCounter |= change == 0 && inquiry.survey.isConstant(part.step);
    charge.witness.hints = hintAtSource(inquiry, part.step, Hint::Kind::Step);
    charge.defaults |= set;
  }
  for (NodeId exit : inquiry.survey.getExits(event.node))
    charge.defaults |= inquiry.influences.defaults.ofExecution(exit);

  unsigned lane = 0;
  if (auto example = inquiry.findCase(event, event.value, lane)) {
    charge.witness.parties = {makeParty(example->scenario, event.node, lane)};
    inquiry.report(std::move(charge), *example);
  } else if (hasIdleCounter) {
    charge.witness.kind = Witness::Kind::IdleCounter;
    inquiry.report(std::move(charge), Certainty::Tolerated);
  }
}

static void checkDirection(Inquiry &inquiry, const Event &event) {
  unsigned lane = 0;
  std::optional<Example> example =
      inquiry.findCase(event, inquiry.algebra.less(event.value, 0), lane);
  if (!example)
    return;
  Scenario &scenario = example->scenario;
  Witness witness = {Witness::Kind::NegativeStep,
                     {makeParty(scenario, event.node, lane)}};
  witness.number = scenario.evaluate(event.value, lane).number;
  inquiry.report({event.node, std::move(witness)}, *example);
}

void engine::findZeroStep(Inquiry &inquiry) {
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Division))
    checkDivision(inquiry, event);
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Step))
    checkDirection(inquiry, event);
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Stall))
    checkStall(inquiry, event);
}

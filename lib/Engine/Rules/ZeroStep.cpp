//===- ZeroStep.cpp - Divisors and steps that are zero --------------------===//

#include "Inquiry.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

constexpr llvm::StringLiteral noneIsZero = "no loop step or divisor is zero";

/// A witness that `condition` holds at `event`, unless it is for the host or
/// the data to keep it from holding.
static std::optional<Witness> findCase(Inquiry &inquiry, const Event &event,
                                       Expr condition, unsigned &lane) {
  if (condition.dependsOn(FromHost | FromData | FromLocal) ||
      inquiry.algebra.getRange(condition, event.guard.mask).high == 0 ||
      inquiry.isSettled(event.node))
    return std::nullopt;
  auto test = [&](Scenario &scenario) {
    return inquiry.findLane(scenario, event, condition, lane);
  };
  return inquiry.findWitness(event.node, {{&event}, test, {event.value}});
}

static std::vector<Remark> noteSource(Inquiry &inquiry, NodeId value,
                                      StringRef noun) {
  if (inquiry.program[value].operands.empty() ||
      inquiry.program[value].opcode == Opcode::Default)
    return {};
  return {inquiry.makeNote(value, "the " + noun + " is computed here")};
}

static void checkDivision(Inquiry &inquiry, const Event &event) {
  NodeId divisor = inquiry.program[event.node].operands[1];
  if (event.value.isConstant() && event.value != 0)
    return inquiry.noteDefaults(event.node, inquiry.defaults.ofValue(divisor),
                                noneIsZero);
  Expr isZero = inquiry.algebra.isZero(event.value);
  unsigned lane = 0;
  std::optional<Witness> witness = findCase(inquiry, event, isZero, lane);
  if (!witness || !inquiry.requireValues())
    return;
  Scenario &scenario = witness->scenario;
  Mask lanes = inquiry.algebra.lanes.generate([&](unsigned each) {
    return scenario.holds(isZero, each) == Truth::Yes;
  });
  bool isDropped = inquiry.isUsed(scenario, event, lanes) == Truth::No;
  inquiry.report({event.node,
                  formatInvocation(scenario, lane) + " divides by zero",
                  std::nullopt, noteSource(inquiry, divisor, "divisor"),
                  isDropped ? "the result is never used" : ""},
                 *witness);
}

static void checkStall(Inquiry &inquiry, const Event &event) {
  Inquiry::Finding finding = {event.node};
  bool hasIdleCounter = false;
  for (auto [part, change] :
       llvm::zip(inquiry.survey.getLoop(event.node).parts, event.operands)) {
    if (!part.isTested || part.step == noNode)
      continue;
    Defaults::Set set = inquiry.defaults.ofValue(part.step);
    if (change.isConstant() && change != 0) {
      inquiry.noteDefaults(event.node, set, noneIsZero);
      continue;
    }
    hasIdleCounter |= change == 0 && inquiry.survey.isConstant(part.step);
    finding.notes = noteSource(inquiry, part.step, "step");
    finding.defaults |= set;
  }
  for (NodeId exit : inquiry.survey.getExits(event.node))
    finding.defaults |= inquiry.defaults.ofExecution(exit);

  unsigned lane = 0;
  if (auto witness = findCase(inquiry, event, event.value, lane)) {
    finding.message = formatInvocation(witness->scenario, lane) +
                      " never leaves this loop, whose step is zero";
    inquiry.report(std::move(finding), *witness);
  } else if (hasIdleCounter) {
    finding.message = "this loop's step is zero, so its counter never advances";
    inquiry.report(std::move(finding), Hazard::Certainty::Tolerated);
  }
}

static void checkDirection(Inquiry &inquiry, const Event &event) {
  unsigned lane = 0;
  std::optional<Witness> witness =
      findCase(inquiry, event, inquiry.algebra.less(event.value, 0), lane);
  if (!witness)
    return;
  Scenario &scenario = witness->scenario;
  inquiry.report(
      {event.node,
       formatInvocation(scenario, lane) + " gives this loop the step " +
           std::to_string(scenario.evaluate(event.value, lane).number) +
           ", but its step must be positive"},
      *witness);
}

void engine::findZeroStep(Inquiry &inquiry) {
  for (const Event &event : inquiry.getEvents(Event::Kind::Division))
    checkDivision(inquiry, event);
  for (const Event &event : inquiry.getEvents(Event::Kind::Step))
    checkDirection(inquiry, event);
  for (const Event &event : inquiry.getEvents(Event::Kind::Stall))
    checkStall(inquiry, event);
}

//===- Parting.cpp - Invocations that do not arrive together --------------===//

#include "Parting.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

bool engine::isReachedByAll(Trace &trace, const Event &event) {
  if (trace.algebra.lanes.size() == 1 && trace.isWholeWorkgroup())
    return true;
  for (const Iteration *loop = event.iteration; loop; loop = loop->outer)
    if (loop->isUneven)
      return false;
  // `lane < n` holds for all after `n >= 64`.
  for (const Fact *fact = event.guard.facts;
       fact && fact->traits.level == Level::Lane; fact = fact->previous)
    if (!fact->condition.isUniform() &&
        trace.prover.ask(fact->condition, {1, fact->previous}) != Answer::Yes)
      return false;
  return event.guard.mask == 1;
}

/// A hint at the last branch before `event` for which `splits` is true.
static std::vector<Hint>
findBranch(Inquiry &inquiry, const Event &event, Hint::Kind kind,
           llvm::function_ref<bool(const Event &)> splits) {
  const Event *first = inquiry.trace.events.data();
  for (const Event &branch : llvm::reverse(ArrayRef(first, &event)))
    if (branch.kind == Event::Kind::Use &&
        inquiry.program[branch.node].opcode == Opcode::If && splits(branch))
      return {inquiry.makeHint(kind, branch.node)};
  return {};
}

Parting engine::findParting(Inquiry &inquiry, const Event &event, unsigned size,
                            Witness::Kind kind) {
  unsigned arrives = 0, misses = 0, count = inquiry.algebra.lanes.size();
  auto testRun = [&](Scenario &scenario, unsigned first) {
    Truth surest = Truth::No;
    bool isMissed = false;
    for (unsigned lane = first; lane != std::min(first + size, count) &&
                                !(isMissed && surest == Truth::Yes);
         ++lane) {
      Truth truth = scenario.runs(event, lane);
      if (truth > surest)
        std::tie(surest, arrives) = std::pair(truth, lane);
      if (truth == Truth::No && !std::exchange(isMissed, true))
        misses = lane;
    }
    return isMissed ? surest : Truth::No;
  };
  auto test = [&](Scenario &scenario) {
    for (unsigned first = 0; first < count; first += size)
      if (Truth truth = testRun(scenario, first); truth > Truth::Unknown)
        return truth;
    return Truth::No;
  };
  Parting parting = {inquiry.findExample(event.node, {{&event}, test}), {kind}};
  if (!parting.example) {
    parting.witness.hints = findBranch(
        inquiry, event, Hint::Kind::UnevenTest, [&](const Event &branch) {
          return !branch.operands[0].isUniform() &&
                 inquiry.trace.guards.decide(event.guard, branch.operands[0]);
        });
    return parting;
  }
  Scenario copy = parting.example->scenario;
  parting.witness.parties = {
      makeParty(copy, event.node, arrives, Party::Action::Wait),
      makeParty(copy, event.node, misses, Party::Action::Skip)};
  parting.witness.hints = findBranch(
      inquiry, event, Hint::Kind::PartingTest, [&](const Event &branch) {
        return copy.runs(branch, misses) != Truth::No &&
               copy.runs(branch, arrives) != Truth::No &&
               (copy.holds(branch.operands[0], arrives) == Truth::No) !=
                   (copy.holds(branch.operands[0], misses) == Truth::No);
      });
  return parting;
}

//===- DivergentBarrier.cpp - Barriers that only some invocations reach ---===//

#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static const program::Barrier &getBarrier(const Program &program, NodeId node) {
  return program.barriers[program[node].datum];
}

/// Whether all invocations of a workgroup reach `barrier`, or none does.
static bool isUniform(Inquiry &inquiry, const Event &barrier) {
  if (inquiry.algebra.lanes.size() == 1 && inquiry.trace.isWholeWorkgroup())
    return true;
  for (const Iteration *loop = barrier.iteration; loop; loop = loop->outer)
    if (loop->isUneven)
      return false;
  for (const Fact *fact = barrier.guard.facts;
       fact && fact->traits.level == Level::Lane; fact = fact->previous) {
    if (fact->condition.isUniform())
      continue;
    SmallVector<Expr> claims;
    inquiry.algebra.addInequalities(fact->condition, claims);
    // A test such as `a != b` gives no inequality, and so nothing to prove.
    if (claims.empty())
      return false;
    // `lane < n` holds for all after `n >= 64`.
    for (Expr claim : claims)
      if (!inquiry.trace.prover.isAtMost(0, claim, {1, fact->previous}))
        return false;
  }
  return barrier.guard.mask == 1;
}

/// A note at the last branch before `barrier` for which `splits` is true.
static std::vector<Remark>
findBranch(Inquiry &inquiry, const Event &barrier, const Twine &message,
           llvm::function_ref<bool(const Event &)> splits) {
  const Event *first = inquiry.trace.events.data();
  for (const Event &event : llvm::reverse(ArrayRef(first, &barrier)))
    if (event.kind == Event::Kind::Use &&
        inquiry.program[event.node].opcode == Opcode::If && splits(event))
      return {inquiry.makeNote(event.node, message)};
  return {};
}

namespace {
/// What is known of the ways that lead to a barrier.
struct Parting {
  std::optional<Witness> witness;
  unsigned arrives = 0, misses = 0;
  std::vector<Remark> notes = {};
};
} // namespace

static Parting findParting(Inquiry &inquiry, const Event &barrier) {
  unsigned arrives = 0, misses = 0;
  auto test = [&](Scenario &scenario) {
    Truth surest = Truth::No;
    bool isMissed = false;
    for (unsigned lane = 0; lane != inquiry.algebra.lanes.size() &&
                            !(isMissed && surest == Truth::Yes);
         ++lane) {
      Truth truth = scenario.runs(barrier, lane);
      if (truth > surest)
        std::tie(surest, arrives) = std::pair(truth, lane);
      if (truth == Truth::No && !std::exchange(isMissed, true))
        misses = lane;
    }
    return isMissed ? surest : Truth::No;
  };
  Parting parting = {inquiry.findWitness(barrier.node, {{&barrier}, test}),
                     arrives, misses};
  if (!parting.witness) {
    parting.notes = findBranch(
        inquiry, barrier, "this test may differ between invocations",
        [&](const Event &branch) {
          return !branch.operands[0].isUniform() &&
                 inquiry.trace.guards.decide(barrier.guard, branch.operands[0]);
        });
    return parting;
  }
  Scenario copy = parting.witness->scenario;
  parting.notes = findBranch(
      inquiry, barrier, "the two part ways here", [&](const Event &branch) {
        return copy.runs(branch, misses) != Truth::No &&
               copy.runs(branch, arrives) != Truth::No &&
               (copy.holds(branch.operands[0], arrives) == Truth::No) !=
                   (copy.holds(branch.operands[0], misses) == Truth::No);
      });
  return parting;
}

static void report(Inquiry &inquiry, NodeId barrier, Parting &parting) {
  const std::string &name = getBarrier(inquiry.program, barrier).name;
  if (!parting.witness)
    return inquiry.report(
        {barrier,
         "whether an invocation reaches this " + name +
             " depends on a value that may differ between invocations, and "
             "all of a workgroup must reach it together",
         Property::Barriers, parting.notes},
        Hazard::Certainty::Tolerated);
  Scenario &scenario = parting.witness->scenario;
  inquiry.report({barrier,
                  formatInvocation(scenario, parting.arrives) +
                      " waits at this " + name + ", but " +
                      formatInvocation(scenario, parting.misses) +
                      " does not reach it with the others",
                  Property::Barriers, parting.notes},
                 *parting.witness);
}

/// The first barrier that a branch or a loop may keep someone from.
static NodeId findGuardedBarrier(Inquiry &inquiry) {
  bool mayHaveReturned = false;
  for (auto [id, node] : llvm::enumerate(inquiry.program.nodes)) {
    NodeId parent = inquiry.survey.getParent(id);
    bool isNested = inquiry.survey.getParent(parent) != noNode;
    mayHaveReturned |= node.opcode == Opcode::Exit &&
                       inquiry.survey.getParent(node.datum) == noNode;
    if (node.opcode == Opcode::Barrier && (isNested || mayHaveReturned) &&
        getBarrier(inquiry.program, id).waitsFor >= program::Scope::Workgroup)
      return id;
  }
  return noNode;
}

void engine::findDivergentBarrier(Inquiry &inquiry) {
  // Barriers that follow each other mostly have one guard.
  const Event *last = nullptr;
  Parting parting;
  for (const Event &event : inquiry.trace.events) {
    if (event.kind != Event::Kind::Barrier ||
        getBarrier(inquiry.program, event.node).waitsFor <
            program::Scope::Workgroup)
      continue;
    inquiry.addDefaults(Property::Barriers, event.node,
                        inquiry.defaults.ofExecution(event.node));
    if (isUniform(inquiry, event) || inquiry.isSettled(event.node))
      continue;
    if (!last || !(last->guard == event.guard) ||
        last->iteration != event.iteration)
      parting = findParting(inquiry, event);
    last = &event;
    report(inquiry, event.node, parting);
  }
  if (inquiry.trace.isComplete)
    return;
  if (NodeId barrier = findGuardedBarrier(inquiry))
    inquiry.report({barrier,
                    "the kernel is too large for its barriers to be followed",
                    Property::Barriers},
                   Hazard::Certainty::Possible);
}

//===- DivergentBarrier.cpp - Barriers that only some invocations reach ---===//

#include "Parting.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static const program::Barrier &getBarrier(const Program &program, NodeId node) {
  return program.barriers[program[node].datum];
}

static void reportParting(Inquiry &inquiry, NodeId barrier, Parting &parting) {
  Inquiry::Charge charge = {barrier, parting.witness, Goal{Property::Barriers}};
  charge.witness.operation = getBarrier(inquiry.program, barrier).name;
  for (Party &party : charge.witness.parties)
    party.origin = inquiry.program[barrier].origin;
  if (parting.example)
    inquiry.report(std::move(charge), *parting.example);
  else
    inquiry.report(std::move(charge), Certainty::Tolerated);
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

/// The wait of a split barrier never ends unless an arrival came before it.
static void checkHalves(Inquiry &inquiry, Goal goal) {
  using Half = program::Barrier::Half;
  const Event *arrival = nullptr;
  for (const Event &event : inquiry.trace.events) {
    if (event.kind != Event::Kind::Barrier)
      continue;
    Half half = getBarrier(inquiry.program, event.node).half;
    if (half == Half::Wait &&
        !(arrival &&
          inquiry.trace.guards.implies(event.guard, arrival->guard.facts)))
      inquiry.addGap(goal, event.node, {Gap::Reason::UnknownPhases});
    if (half != Half::Both)
      arrival = half == Half::Arrival ? &event : nullptr;
  }
}

void engine::findDivergentBarrier(Inquiry &inquiry) {
  const Goal goal = {Property::Barriers};
  if (!inquiry.examine(goal.property))
    return;
  Trace &trace = inquiry.trace;
  auto waitsForAll = [&](NodeId node) {
    return inquiry.program[node].opcode == Opcode::Barrier &&
           getBarrier(inquiry.program, node).waitsFor >=
               program::Scope::Workgroup;
  };
  for (NodeId node = 0; node != inquiry.program.nodes.size(); ++node)
    if (waitsForAll(node))
      inquiry.restOn(goal, node);

  // Those who are absent may complete the barrier by its number, which is zero.
  bool isShared =
      llvm::any_of(trace.getEvents(Event::Kind::Sync), [&](const Event &event) {
        const program::Sync &step =
            inquiry.program.syncs[inquiry.program[event.node].datum];
        return step.usesBarrier() && !step.usesMemory() &&
               trace.algebra.getRange(event.value, event.guard.mask).low <= 0;
      });
  checkHalves(inquiry, goal);

  // Barriers that follow each other mostly have one guard.
  const Event *last = nullptr;
  Parting parting = {};
  for (const Event &event : trace.events) {
    if (event.kind != Event::Kind::Barrier || !waitsForAll(event.node))
      continue;
    // A single invocation agrees with itself, whatever it tests.
    if (trace.algebra.lanes.size() == 1 && !event.guard.hasUniformFacts())
      inquiry.restOnWorkgroupSize(goal, event.node);
    if (isReachedByAll(trace, event) || inquiry.isSettled(event.node))
      continue;
    if (isShared) {
      inquiry.addGap(goal, event.node, {Gap::Reason::UnknownPhases});
      continue;
    }
    if (!last || !(last->guard == event.guard) ||
        last->iteration != event.iteration)
      parting = findParting(inquiry, event, trace.algebra.lanes.size(),
                            Witness::Kind::DivergentBarrier);
    last = &event;
    reportParting(inquiry, event.node, parting);
  }
  if (trace.isComplete)
    return;
  if (NodeId barrier = findGuardedBarrier(inquiry))
    inquiry.report({barrier, {Witness::Kind::UnfollowedBarrier}, goal},
                   Certainty::Possible);
}

//===- RaceHints.cpp - Why two accesses conflict, and what would mend it --===//

#include "RaceWitness.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

/// Why `barrier` does not order two accesses to `space`.
static Hint::Kind explainBarrier(const program::Barrier &barrier, Space space) {
  if (barrier.waitsFor == Scope::Invocation)
    return Hint::Kind::OnlyFence;
  if (barrier.waitsFor == Scope::Subgroup)
    return Hint::Kind::OnlySubgroup;
  if (!barrier.orders.contains(space))
    return Hint::Kind::OtherMemory;
  return !barrier.acquires   ? Hint::Kind::OnlyReleases
         : !barrier.releases ? Hint::Kind::OnlyAcquires
                             : Hint::Kind::NotOrdering;
}

std::vector<Hint> engine::suggestMends(Inquiry &inquiry, Ordering &ordering,
                                       const Conflict &conflict,
                                       bool isUpdate) {
  Trace &trace = inquiry.trace;
  const Event &earlier = conflict.earlier, &later = conflict.later;
  using Kind = Hint::Kind;
  std::vector<Hint> hints;
  auto endWith = [&](Kind kind, NodeId node) {
    hints.push_back(inquiry.makeHint(kind, node));
    return hints;
  };
  const Access &access = trace.getAccess(earlier);
  bool hasLooped = !conflict.axis && earlier.node >= later.node;
  // One operation of the source may be an access for each of its elements.
  bool isOneOperation =
      &earlier == &later ||
      (!hasLooped && access.writes() && trace.getAccess(later).writes() &&
       inquiry.program[earlier.node].origin ==
           inquiry.program[later.node].origin);
  if (!isOneOperation)
    hints.push_back(inquiry.makeHint(
        hasLooped ? Kind::OtherAccessInLastIteration : Kind::OtherAccess,
        earlier.node));

  if (conflict.weakOrder)
    return endWith(Kind::NotOrdering, conflict.weakOrder->node);
  if (access.isAtomic() && trace.getAccess(later).isAtomic() &&
      !conflict.isOfAtomics)
    return endWith(Kind::NeedsMatchingAtomics, later.node);
  if (conflict.axis)
    return endWith(conflict.isHandoff() ? Kind::NeedsFences
                                        : Kind::NeedsAtomicOrDispatch,
                   later.node);
  if (isUpdate)
    return endWith(Kind::NeedsAtomic, later.node);
  if (isOneOperation)
    return endWith(Kind::NeedsAtomicOrOneWriter, later.node);
  for (const Event *event : llvm::reverse(ordering.getBetween(earlier, later)))
    if (const program::Barrier *barrier = ordering.getBarrier(*event);
        barrier && trace.guards.implies(later.guard, event->guard.facts))
      return endWith(explainBarrier(*barrier, trace.getObject(later).space),
                     event->node);

  // The barrier must stand outside the branches that hold only the later
  // access.
  NodeId place = later.node;
  for (NodeId owner = inquiry.survey.getParent(place);
       owner != noNode && inquiry.program[owner].opcode != Opcode::Loop &&
       (earlier.node < owner || earlier.node > inquiry.program[owner].datum);
       owner = inquiry.survey.getParent(owner))
    if (inquiry.program[owner].opcode == Opcode::If)
      place = owner;
  return endWith(Kind::NeedsBarrier, place);
}

Gap engine::explainConflict(Inquiry &inquiry, Ordering &ordering,
                            const Conflict &conflict) {
  const Event &earlier = conflict.earlier, &later = conflict.later;
  Expr address = later.value.isConcrete() ? earlier.value : later.value;
  Gap gap = {conflict.axis ? Gap::Reason::OverlapOfGroups
                           : Gap::Reason::Overlap,
             getVariable(inquiry.program, inquiry.trace.getAccess(later)),
             inquiry.explainUnknown(address)};
  Sources decided = FromData | FromLocal | FromAtomic | FromSubgroup;
  if (ordering.mayUseAtomics(earlier, later, conflict.axis.has_value()))
    gap.obstacle = Gap::Obstacle::AtomicOrder;
  else if (!address.dependsOn(decided) &&
           (later.guard.dependsOn(decided) || earlier.guard.dependsOn(decided)))
    gap.obstacle = Gap::Obstacle::ElectedByData;
  else if (conflict.isTimed && gap.obstacle == Gap::Obstacle::Computation)
    gap.obstacle = Gap::Obstacle::Timing;
  return gap;
}

//===- Ordering.cpp - Which barriers lie between two accesses -------------===//

#include "Ordering.h"
#include "Engine/Budgets.h"
#include "Engine/Time/Flight.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Barrier;
using program::Scope;

Ordering::Ordering(Trace &trace, Space space) : trace(trace), space(space) {
  const Program &program = trace.program;
  for (const Event &event : trace.events) {
    if (event.kind == Event::Kind::Barrier) {
      barriers.push_back(&event);
      hasFence |= getBarrier(event)->waitsFor == Scope::Invocation &&
                  getBarrier(event)->orders.contains(space);
    } else if (event.kind == Event::Kind::Sync) {
      syncs.push_back(&event);
    } else if (event.kind == Event::Kind::Unread) {
      if (program.unread[program[event.node].datum].mayHoldHazards)
        barriers.push_back(&event);
    } else if (event.kind == Event::Kind::Access) {
      const Access &access = trace.getAccess(event);
      hasOrderedAtomic |= access.isAtomic() && access.orders.contains(space);
      if (access.isAtomic() && program[event.node + 1].opcode == Opcode::Part) {
        atomicReads.push_back(&event);
        readsBufferAtomically |= isResource(trace.getObject(event).space);
      }
    }
  }
}

const Barrier *Ordering::getBarrier(const Event &event) const {
  if (event.kind != Event::Kind::Barrier)
    return nullptr;
  return &trace.program.barriers[trace.program[event.node].datum];
}

ArrayRef<const Event *> Ordering::getBetween(const Event &earlier,
                                             const Event &later) const {
  ArrayRef<const Event *> all = barriers;
  return {llvm::lower_bound(all, &earlier), llvm::lower_bound(all, &later)};
}

void Handover::pass(const Event &event, const Barrier &barrier, bool isAfter,
                    bool isBefore) {
  bool isNamed = barrier.orders.contains(space);
  Acquire own = {barrier.visibleTo, barrier.makesVisible};
  if (isNamed && barrier.releases && isAfter && barrier.visibleTo >= released) {
    released = barrier.visibleTo;
    isAvailable |= barrier.makesAvailable;
    if (scope < Scope::Workgroup)
      release = &event;
    fence.reset();
    if (barrier.acquires && barrier.half == Barrier::Half::Both)
      fence = own;
  }
  auto acquire = [&](Acquire by) {
    Scope reached = std::min({met, by.scope, Scope::Workgroup});
    if (reached < scope || reached == Scope::Invocation)
      return;
    makesVisible = by.makesVisible || (makesVisible && reached == scope);
    makesAvailable = wasAvailable;
    scope = reached;
  };
  if (barrier.waitsFor != Scope::Invocation && isAfter && isBefore) {
    if (barrier.half != Barrier::Half::Wait)
      arrived = std::max(arrived, std::min(released, barrier.waitsFor));
    if (barrier.half != Barrier::Half::Arrival) {
      met = std::max(met, std::min(arrived, barrier.waitsFor));
      wasAvailable = isAvailable;
      if (fence)
        acquire(*fence);
    }
  }
  if (isNamed && barrier.acquires && isBefore)
    acquire(own);
}

const Event *Ordering::getHorizon(const Event &later, bool areCoherent) {
  const Event *start = trace.events.data();
  ArrayRef<const Event *> before = getBetween(*start, later);
  auto [entry, isNew] = horizons.try_emplace(
      {before.size(), later.guard.facts, areCoherent}, start);
  bool waits = false;
  for (const Event *event :
       llvm::reverse(before.take_back(isNew ? budget::barriersRead : 0))) {
    const Barrier *barrier = getBarrier(*event);
    if (!barrier || barrier->half != Barrier::Half::Both ||
        event->guard.mask != 1 ||
        !trace.guards.implies({1, later.guard.facts}, event->guard.facts))
      continue;
    waits |= barrier->waitsFor >= Scope::Workgroup;
    // A fence counts only if all run it, which no other rule sees to.
    if (waits && barrier->orders.contains(space) && barrier->releases &&
        barrier->acquires && barrier->visibleTo >= Scope::Workgroup &&
        (barrier->waitsFor >= Scope::Workgroup ||
         event->guard.hasUniformFacts()) &&
        (areCoherent || (barrier->makesAvailable && barrier->makesVisible)))
      return entry->second = event;
  }
  return entry->second;
}

const Event *Ordering::getEnd(const Event &earlier, const Event &later) {
  const Access &access = trace.getAccess(earlier);
  bool needsFence = needsProxyFence(access, trace.getAccess(later));
  bool isComplete = !access.isAsynchronous();
  if (isComplete && !needsFence)
    return &earlier;
  if (const Event *known = ends.lookup({&earlier, needsFence}))
    return known < &later ? known : nullptr;

  Flight flight(access.queue, Trust::Promises);
  bool restsOnLater = false;
  for (auto next = llvm::lower_bound(syncs, &earlier);
       next != syncs.end() && *next < &later; ++next) {
    const Event &event = **next;
    Expr number = event.operands.front();
    ++trace.steps;
    if (!number.isConstant() ||
        !trace.algebra.lanes.contains(event.guard.mask, earlier.guard.mask))
      continue;
    if (!trace.guards.implies(earlier.guard, event.guard.facts)) {
      if (!event.guard.hasUniformFacts() ||
          !trace.guards.implies(later.guard, event.guard.facts))
        continue;
      restsOnLater = true;
    }
    const program::Sync &step =
        trace.program.syncs[trace.program[event.node].datum];
    isComplete = isComplete || flight.pass(step, number.rest.offset);
    if (!isComplete || (needsFence && !step.fences(isResource(
                                          trace.getObject(earlier).space))))
      continue;
    if (!restsOnLater)
      ends[{&earlier, needsFence}] = &event;
    return &event;
  }
  return nullptr;
}

Handover Ordering::getHandover(const Event &earlier, const Event &end,
                               const Event &later) {
  LaneTable &lanes = trace.algebra.lanes;
  ArrayRef<const Event *> between = getBetween(end, later);
  // The rows of a tile ask the same, one after another.
  std::tuple key(between.begin(), between.end(), earlier.guard, later.guard);
  if (lastHandover && lastHandover->first == key)
    return lastHandover->second;
  Handover &handover = lastHandover.emplace(key, space).second;
  for (const Event *event : between) {
    trace.steps += 4;
    const Barrier *barrier = getBarrier(*event);
    if (!barrier)
      continue;
    Guard guard = event->guard;
    bool followsEarlier = trace.guards.implies(earlier.guard, guard.facts);
    bool precedesLater = trace.guards.implies(later.guard, guard.facts);
    // Where both invocations go the same way, either one shows that.
    if (barrier->waitsFor >= Scope::Workgroup || guard.hasUniformFacts() ||
        (barrier->waitsFor == Scope::Subgroup &&
         trace.keepsSubgroupsWhole(guard.facts)))
      followsEarlier = precedesLater = followsEarlier || precedesLater;
    if (barrier->waitsFor >= Scope::Workgroup && guard.mask != 1)
      continue;
    handover.pass(
        *event, *barrier,
        followsEarlier && lanes.contains(guard.mask, earlier.guard.mask),
        precedesLater && lanes.contains(guard.mask, later.guard.mask));
    if (handover.scope == Scope::Workgroup && handover.makesAvailable &&
        handover.makesVisible)
      break;
  }
  return handover;
}

bool Ordering::mayUseAtomics(const Event &earlier, const Event &later,
                             bool isAcrossGroups) {
  auto isVisible = [&](const Event &event) {
    return trace.getAccess(event).isCoherent ||
           llvm::any_of(trace.program.barriers,
                        [](const Barrier &barrier) {
                          return barrier.makesAvailable &&
                                 barrier.visibleTo == Scope::Device;
                        }) ||
           hasOrderedAtomic;
  };
  if (isAcrossGroups)
    return readsBufferAtomically && isVisible(earlier) && isVisible(later) &&
           (hasFence || hasOrderedAtomic ||
            llvm::any_of(barriers, [&](const Event *event) {
              return !getBarrier(*event) ||
                     getBarrier(*event)->orders.contains(space);
            }));
  auto read =
      llvm::lower_bound(atomicReads, getHorizon(later, /*areCoherent=*/true));
  return (hasFence || hasOrderedAtomic) && read != atomicReads.end() &&
         *read < &later;
}

//===- Ordering.cpp - Which barriers lie between two accesses -------------===//

#include "Ordering.h"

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
    } else if (event.kind == Event::Kind::Unread) {
      if (program.unread[program[event.node].datum].mayHoldHazards)
        barriers.push_back(&event);
    } else if (event.kind == Event::Kind::Access) {
      const Access &access = trace.getAccess(event);
      hasOrderedAtomic |= access.isAtomic() && access.orders.contains(space);
      if (access.isAtomic() && program[event.node + 1].opcode == Opcode::Part) {
        atomicReads.push_back(&event);
        readsBufferAtomically |= trace.getObject(event).space == Space::Buffer;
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

const Event *Ordering::getHorizon(const Event &later) {
  const Event *start = trace.events.data();
  ArrayRef<const Event *> before = getBetween(*start, later);
  auto [entry, isNew] =
      horizons.try_emplace({before.size(), later.guard.facts}, start);
  bool waits = false;
  for (const Event *event : llvm::reverse(before.take_back(isNew ? 256 : 0))) {
    const Barrier *barrier = getBarrier(*event);
    if (!barrier || event->guard.mask != 1 ||
        !trace.guards.implies({1, later.guard.facts}, event->guard.facts))
      continue;
    bool waitsItself = barrier->waitsFor >= Scope::Workgroup;
    waits |= waitsItself;
    // A fence leaves it open whether a buffer is coherent.
    if (releases(*barrier, Scope::Workgroup) &&
        (waitsItself || (waits && space == Space::Workgroup)))
      return entry->second = event;
  }
  return entry->second;
}

/// Whether `facts` hold for all lanes of a subgroup or for none.
bool Ordering::keepsSubgroupsWhole(const Fact *facts) {
  auto [entry, isNew] = wholeFacts.try_emplace(facts, true);
  bool &isWhole = entry->second;
  if (!isNew)
    return isWhole;
  unsigned size = trace.getSubgroupSize();
  auto check = [&](Lanes numbers) {
    for (unsigned lane = 0; numbers.shape && lane != trace.algebra.lanes.size();
         ++lane)
      isWhole &= numbers[lane] == numbers[lane - lane % size];
  };
  auto checkAll = [&](ArrayRef<Expr> values) {
    for (Expr value : values) {
      check(value.rest);
      for (const Term &term : value.getTerms())
        check(term.factor);
    }
  };
  SmallVector<Expr> conditions = getConditions(facts);
  checkAll(conditions);
  walkSymbols(conditions, [&](const Symbol &symbol) {
    if (symbol.traits.level != Level::Lane)
      return false;
    isWhole &= symbol.isFunction();
    checkAll(symbol.operands);
    return isWhole;
  });
  return isWhole;
}

Ordering::Order Ordering::getOrder(const Event &earlier, const Event &later) {
  Order order;
  auto covers = [&](const Event &barrier, const Event &access) {
    return trace.algebra.lanes.contains(barrier.guard.mask,
                                        access.guard.mask) &&
           trace.guards.implies(access.guard, barrier.guard.facts);
  };
  Scope released = Scope::Invocation;
  const Event *fence = nullptr;
  for (const Event *event : getBetween(earlier, later)) {
    trace.steps += 4;
    const Barrier *barrier = getBarrier(*event);
    if (!barrier ||
        (barrier->waitsFor >= Scope::Workgroup && event->guard.mask != 1))
      continue;
    // A workgroup barrier that may be reached by only some is reported as such.
    bool isReached =
        barrier->waitsFor >= Scope::Workgroup ||
                event->guard.hasUniformFacts() ||
                (barrier->waitsFor == Scope::Subgroup &&
                 keepsSubgroupsWhole(event->guard.facts))
            ? trace.guards.implies(earlier.guard, event->guard.facts) ||
                  trace.guards.implies(later.guard, event->guard.facts)
            : covers(*event, earlier) && covers(*event, later);
    if (barrier->waitsFor == Scope::Subgroup)
      isReached &= trace.algebra.lanes.contains(
          event->guard.mask,
          trace.algebra.lanes.unite(earlier.guard.mask, later.guard.mask));
    bool isFence = barrier->waitsFor == Scope::Invocation;
    if (barrier->orders.contains(space) && barrier->visibleTo >= released &&
        (isFence ? covers(*event, earlier) ||
                       (event->guard.mask == 1 &&
                        event->guard.hasUniformFacts() && isReached)
                 : isReached)) {
      released = barrier->visibleTo;
      fence = isFence ? event : nullptr;
    }
    Scope scope = std::min({released, barrier->waitsFor, Scope::Workgroup});
    if (isReached && scope > order.scope)
      order = {scope, fence, event};
    if (order.scope == Scope::Workgroup && !order.fence)
      break;
  }
  return order;
}

static bool isInside(const Event &event, const Iteration *iteration) {
  for (const Iteration *loop = event.iteration; loop; loop = loop->outer)
    if (loop == iteration)
      return true;
  return false;
}

bool Ordering::isSurelyUnordered(Scenario &scenario, const Event &earlier,
                                 const Event &later, unsigned first,
                                 unsigned second) {
  // The barriers of the iterations that a counter skips are no events.
  for (const Iteration *loop = later.iteration; loop; loop = loop->outer)
    if (loop->hasBarrier && !isInside(earlier, loop) &&
        scenario.holds(loop->counter, second) != Truth::No)
      return false;

  Scope released = Scope::Invocation;
  for (const Event *event : getBetween(earlier, later)) {
    std::optional<Scenario> inLoop;
    bool mayRun = false;
    for (const Iteration *loop = event->iteration; loop; loop = loop->outer)
      if (!isInside(earlier, loop) && !isInside(later, loop))
        inLoop =
            (inLoop ? *inLoop : scenario).with(*loop->counter.getSymbol(), 0);
    Scenario &here = inLoop ? *inLoop : scenario;
    if (inLoop)
      mayRun = here.holds(event->iteration->next, first) != Truth::No;
    if (!mayRun && here.runs(*event, first) == Truth::No &&
        here.runs(*event, second) == Truth::No)
      continue;
    const Barrier *barrier = getBarrier(*event);
    if (!barrier)
      return false;
    if (barrier->orders.contains(space))
      released = std::max(released, barrier->visibleTo);
    Scope scope = std::min(released, barrier->waitsFor);
    if (scope >= Scope::Workgroup ||
        (scope == Scope::Subgroup &&
         first / trace.getSubgroupSize() == second / trace.getSubgroupSize()))
      return false;
  }
  return true;
}

bool Ordering::mayUseAtomics(const Event &later, bool isAcrossGroups) {
  if (isAcrossGroups)
    return readsBufferAtomically &&
           (hasFence || hasOrderedAtomic ||
            llvm::any_of(barriers, [&](const Event *event) {
              return !getBarrier(*event) ||
                     getBarrier(*event)->orders.contains(space);
            }));
  auto read = llvm::lower_bound(atomicReads, getHorizon(later));
  return (hasFence || hasOrderedAtomic) && read != atomicReads.end() &&
         *read < &later;
}

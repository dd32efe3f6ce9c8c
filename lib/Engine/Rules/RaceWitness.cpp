//===- RaceWitness.cpp - Two invocations that race ------------------------===//

#include "RaceWitness.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Prove/Overlap.h"
#include "Engine/Refute/Reach.h"
#include "Parting.h"
#include "Race.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

Race::Race(Inquiry &inquiry, Ordering &ordering, const Conflict &conflict)
    : inquiry(inquiry), trace(inquiry.trace), ordering(ordering),
      conflict(conflict), earlier(conflict.earlier), later(conflict.later),
      first(getStretch(trace, earlier)), second(getStretch(trace, later)) {
  if (policy::isLookup(trace, later, earlier))
    lookup = &later;
  else if (policy::isLookup(trace, earlier, later))
    lookup = &earlier;
  isUpdate =
      !conflict.axis && policy::updatesThroughIndex(trace, earlier, later);
  ArrayRef<const Event *> between = ordering.getBetween(earlier, later);
  hasEvenBarriers =
      !between.empty() && llvm::all_of(between, [&](const Event *event) {
        const program::Barrier *barrier = ordering.getBarrier(*event);
        return barrier && barrier->waitsFor != Scope::Subgroup &&
               barrier->visibleTo != Scope::Subgroup &&
               isReachedByAll(trace, *event);
      });
  if (lookup || isUpdate)
    first.first.sum = second.first.sum = nullptr;
  cancelSharedTerms(trace.algebra, first.first, second.first,
                    conflict.axis ? Level::Dispatch : Level::Workgroup);
}

/// The addresses have no shared terms left.
static bool areKnown(Expr first, Expr second, bool &needsAllSizes) {
  for (Expr address : {first, second}) {
    if (address.dependsOn(FromData | FromAtomic | FromUnknown))
      return false;
    // A stride from the host is not held against the kernel, unless two lanes
    // meet whatever it is.
    for (const Term &term : address.getTerms()) {
      for (const Expr &factor : term.symbol->getFactors()) {
        Symbol::Kind kind = factor.getSymbol()->kind;
        if (!factor.dependsOn(FromHost) || kind == Symbol::Kind::Group ||
            kind == Symbol::Kind::GroupCount)
          continue;
        if (!llvm::is_contained({Symbol::Kind::Host, Symbol::Kind::Minimum,
                                 Symbol::Kind::Maximum},
                                kind))
          return false;
        needsAllSizes = true;
      }
    }
  }
  return true;
}

bool engine::mayHaveWitness(Trace &trace, const Event &earlier,
                            const Event &later, Level shared) {
  if (policy::isLookup(trace, later, earlier) ||
      policy::isLookup(trace, earlier, later) ||
      policy::updatesThroughIndex(trace, earlier, later))
    return true;
  Expr first = earlier.value, second = later.value;
  cancelSharedTerms(trace.algebra, first, second, shared);
  bool needsAllSizes = false;
  if (!trace.isWholeWorkgroup() || !areKnown(first, second, needsAllSizes))
    return false;
  // Two kinds of witness need no known lanes: one for a write that has more
  // writers than places, and one for a hand-off through an atomic.
  return &earlier == &later || Conflict{earlier, later}.isHandoff() ||
         (getKnowableLanes(trace, earlier, first) != 0 &&
          getKnowableLanes(trace, later, second) != 0);
}

/// False if no scenario can tell of two lanes that make the accesses.
bool Race::mayFindLanes() {
  LaneTable &lanes = trace.algebra.lanes;
  Mask one = getKnowableLanes(trace, earlier, first.first);
  Mask other = getKnowableLanes(trace, later, second.first);
  Mask both = lanes.unite(one, other);
  return one != 0 && other != 0 &&
         (conflict.axis || conflict.actorSize == 0 ||
          lanes.getFirst(both) != lanes.getLast(both));
}

void Race::findPairs(Scenario &early, Scenario &late) {
  unsigned count = trace.algebra.lanes.size();
  // An address is known sooner than whether a lane gets there, and most lanes
  // meet no other.
  auto runs = [](Scenario &scenario, const Event &event, unsigned lane) {
    Truth truth = scenario.runs(event, lane);
    return truth > Truth::Unknown && !scenario.isOutOfBounds(event, lane)
               ? truth
               : Truth::No;
  };
  std::vector<std::pair<int64_t, unsigned>> starts;
  for (unsigned lane = 0; lane != count; ++lane)
    if (earlier.guard.mask[lane])
      if (Evaluation start = early.evaluate(first.first, lane))
        starts.emplace_back(start.number, lane);
  llvm::sort(starts);
  std::vector<std::optional<Truth>> runsEarlier(count);

  // Data that leads two writers to one place may be meant to elect one.
  auto isElected = [&](const Event &event, Truth runs) {
    return runs != Truth::Yes && trace.getAccess(event).writes() &&
           !policy::setsFlag(trace, event) &&
           (conflict.axis || !event.guard.hasUniformFacts());
  };
  unsigned size = conflict.axis ? 0 : conflict.actorSize;
  for (unsigned lane = 0; lane != count && !starts.empty(); ++lane) {
    if (!later.guard.mask[lane])
      continue;
    Evaluation start = late.evaluate(second.first, lane);
    std::optional<Truth> runsLater;
    size_t most = pairs.size() + budget::partners;
    for (auto other = llvm::lower_bound(
             starts, std::pair(start.number - first.bytes + 1, 0U));
         start && other != starts.end() && pairs.size() != most &&
         other->first < start.number + second.bytes;
         ++other) {
      auto [address, partner] = *other;
      if (size != 0 && lane / size == partner / size)
        continue;
      if (!runsEarlier[partner])
        runsEarlier[partner] = runs(early, earlier, partner);
      Truth partnerRuns = *runsEarlier[partner];
      if (partnerRuns == Truth::No)
        continue;
      if (!runsLater)
        runsLater = runs(late, later, lane);
      if (runsLater == Truth::No)
        break;
      // Where the whole subgroup makes an access, any other lane may make it.
      if (size == 0 && !conflict.axis && partner == lane)
        partner = lane ^ 1;
      if (partner < count &&
          !(isElected(earlier, partnerRuns) && isElected(later, *runsLater)))
        pairs.push_back(
            {partner, lane,
             std::min({*runsLater, partnerRuns,
                       lookup || isUpdate ? Truth::WithSomeData : Truth::Yes}),
             address - start.number});
    }
  }
  auto surest = llvm::max_element(
      pairs, [](Pair left, Pair right) { return left.truth < right.truth; });
  if (surest != pairs.end())
    std::iter_swap(pairs.begin(), surest);
}

static bool isInside(const Event &event, const Iteration *iteration) {
  for (const Iteration *loop = event.iteration; loop; loop = loop->outer)
    if (loop == iteration)
      return true;
  return false;
}

/// Whether no barrier orders the two lanes in `scenario`.
bool Race::isSurelyUnordered(Scenario &scenario, Pair pair) {
  // The barriers of the iterations that a counter skips are no events.
  for (const Iteration *loop = later.iteration; loop; loop = loop->outer)
    if (loop->hasBarrier && !isInside(earlier, loop) &&
        scenario.holds(loop->counter, pair.second) != Truth::No)
      return false;

  Space space = trace.getObject(later).space;
  Handover handover(space);
  for (const Event *event : ordering.getBetween(earlier, later)) {
    std::optional<Scenario> inLoop;
    for (const Iteration *loop = event->iteration; loop; loop = loop->outer)
      if (!isInside(earlier, loop) && !isInside(later, loop))
        inLoop =
            (inLoop ? *inLoop : scenario).with(*loop->counter.getSymbol(), 0);
    Scenario &here = inLoop ? *inLoop : scenario;
    bool mayRun =
        inLoop && here.holds(event->iteration->next, pair.first) != Truth::No;
    if (!mayRun && here.runs(*event, pair.first) == Truth::No &&
        here.runs(*event, pair.second) == Truth::No)
      continue;
    const program::Barrier *barrier = ordering.getBarrier(*event);
    if (!barrier)
      return false;
    handover.pass(*event, trustHardware(*barrier, space), /*isAfter=*/true,
                  /*isBefore=*/true);
    if (handover.scope > Scope::Subgroup)
      return false;
  }
  return handover.scope == Scope::Invocation ||
         pair.first / trace.getSubgroupSize() !=
             pair.second / trace.getSubgroupSize();
}

Truth Race::test(Scenario &scenario) {
  pairs.clear();
  if (!conflict.axis) {
    // A barrier that orders any two lanes spares the look at each of them.
    unsigned lane = trace.algebra.lanes.getFirst(later.guard.mask);
    if (hasEvenBarriers && !conflict.weakOrder &&
        !isSurelyUnordered(scenario, {lane, lane, Truth::Yes, 0}))
      return Truth::No;
    findPairs(scenario, scenario);
    if (pairs.empty() ||
        (!conflict.weakOrder && !isSurelyUnordered(scenario, pairs.front())))
      return Truth::No;
    return pairs.front().truth;
  }

  const Symbol &group = *trace.getGroup(*conflict.axis).getSymbol();
  int64_t id = scenario.getGroup()[*conflict.axis];
  int64_t last = trace.dispatch.groups[*conflict.axis].value_or(2) - 1;
  std::array others = {id + 1, last};
  // Neighbours may still store one value, as they do for `id / 1000`.
  if (storesByGroup())
    std::swap(others[0], others[1]);
  for (int64_t other : others) {
    if (other <= id || other > last)
      continue;
    neighbour = scenario.with(group, other);
    for (bool isEarlier : {false, true}) {
      isNeighbourEarlier = isEarlier;
      findPairs(isEarlier ? *neighbour : scenario,
                isEarlier ? scenario : *neighbour);
      scenario.addReadings(*neighbour);
      if (!pairs.empty())
        return pairs.front().truth;
    }
  }
  return Truth::No;
}

bool Race::run(bool isQuiet) {
  auto check = [&](Scenario &scenario) { return test(scenario); };
  Suspicion suspicion = {{&earlier, &later}, check};
  if (!trace.isWholeWorkgroup() ||
      !areKnown(first.first, second.first, suspicion.needsAllSizes) ||
      ordering.mayUseAtomics(earlier, later, conflict.axis.has_value()))
    return false;
  suspicion.goals = {trace.algebra.subtract(first.first, second.first)};
  // An example that is not reported need not be made small.
  suspicion.keepsSizes = isQuiet || !trace.hasValues;
  if (isUpdate)
    suspicion.datum = 0;
  if (lookup || isUpdate)
    suspicion.surest = Truth::WithSomeData;
  suspicion.freeTests = conflict.isOfAtomics ? FromData | FromLocal
                        : conflict.axis && conflict.isHandoff() ? FromAtomic
                                                                : 0;
  if (suspicion.freeTests == 0 && !mayFindLanes())
    return false;
  if (conflict.axis) {
    suspicion.leastGroups[*conflict.axis] = 2;
    suspicion.goals.push_back(trace.getGroup(*conflict.axis));
  }
  std::optional<Example> example = inquiry.findExample(later.node, suspicion);
  // In some of its modes a kernel may be meant for one workgroup.
  if (example && conflict.axis && !trace.dispatch.groups[*conflict.axis] &&
      example->scenario.needsMode() && !isQuiet)
    return false;
  if (!example || isQuiet || !inquiry.requireValues())
    return example.has_value();
  example->isCertain &= !policy::growsWithHost(trace, earlier) &&
                        !policy::growsWithHost(trace, later);

  Scenario early =
      neighbour && isNeighbourEarlier ? *neighbour : example->scenario;
  Scenario late =
      neighbour && !isNeighbourEarlier ? *neighbour : example->scenario;
  Scenario earlyCopy = early, lateCopy = late;
  Witness witness = {conflict.isOfAtomics ? Witness::Kind::UnorderedAtomic
                                          : Witness::Kind::Race};
  witness.excuse = findExcuse(earlyCopy, lateCopy);
  // Other values of the host may put the value to use.
  if (witness.excuse == Witness::Excuse::UnusedValue)
    for (const Scenario *copy : {&earlyCopy, &lateCopy})
      for (auto value : copy->hostValuesRead)
        example->scenario.hostValuesRead.insert(value);
  Pair pair = pairs.front();
  witness.parties = {makeParty(late, later.node, pair.second),
                     makeParty(early, earlier.node, pair.first)};
  if (lookup == &later)
    setElement(witness, early, earlier, pair.first);
  else if (!isUpdate)
    setElement(witness, late, later, pair.second,
               std::max<int64_t>(pair.lead, 0));
  witness.variable = getVariable(inquiry.program, trace.getAccess(later));
  witness.touchesVector =
      llvm::any_of(std::array{&earlier, &later}, [&](const Event *event) {
        const Access &access = trace.getAccess(*event);
        return getStretch(trace, *event).bytes >
               int64_t(access.parts) * access.partBytes;
      });
  witness.hints = suggestMends(inquiry, ordering, conflict, isUpdate);
  example->isCertain &= !conflict.isOfAtomics;
  Inquiry::Charge charge = {
      later.node, std::move(witness),
      conflict.isOfAtomics ? std::nullopt : std::optional(conflict.goal),
      explainConflict(inquiry, ordering, conflict),
      inquiry.influences.defaults.ofExecution(earlier.node) |
          inquiry.influences.sizeDefaults};
  charge.mayHarmElsewhere =
      mayHarmElsewhere && charge.witness.excuse != Witness::Excuse::None;
  inquiry.report(std::move(charge), *example);
  return true;
}

bool engine::reportRace(Inquiry &inquiry, Ordering &ordering,
                        const Conflict &conflict, bool isQuiet) {
  return Race(inquiry, ordering, conflict).run(isQuiet);
}

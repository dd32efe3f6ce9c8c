//===- Flow.cpp - Where a bad value goes ----------------------------------===//

#include "Flow.h"
#include "Engine/Budgets.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

bool Garbage::add(ArrayRef<Expr> results, Mask lanes, LaneTable &table) {
  for (Expr result : results) {
    const Symbol *symbol = result.getSymbol();
    if (!symbol)
      return false;
    symbols[symbol] = table.unite(symbols.lookup(symbol), lanes);
  }
  return true;
}

/// Weakens `arrival`, which also needs something that has `truth`. Two demands
/// on the data may contradict each other.
static Arrival restrict(Arrival arrival, Truth truth) {
  bool needsDataTwice =
      arrival.truth == Truth::WithSomeData && truth == Truth::WithSomeData;
  arrival.truth =
      needsDataTwice ? Truth::Unknown : std::min(arrival.truth, truth);
  return arrival;
}

/// It stands for any lane. Garbage that does not arrive there arrives in none.
constexpr unsigned anyLane = ~0U;

static bool isZeroIn(Lanes numbers, unsigned lane) {
  return lane == anyLane ? numbers == 0 : numbers[lane] == 0;
}

static Arrival takeSurer(const Arrival &left, const Arrival &right) {
  return std::pair(right.truth, !right.isInPart) >
                 std::pair(left.truth, !left.isInPart)
             ? right
             : left;
}

/// Weakens `arrival` where only some elements of a matrix go on.
static Arrival takeElements(const Arrival &arrival) {
  return restrict(arrival, arrival.isInPart ? Truth::Unknown : Truth::Yes);
}

namespace {

class Follower {
public:
  Follower(Scenario &scenario, const Garbage &garbage, Truth enough)
      : scenario(scenario), trace(scenario.getTrace()), garbage(garbage),
        enough(enough), lastWork(trace.getWork() + budget::flow) {
    for (const Symbol *symbol : llvm::make_first_range(garbage.symbols))
      firstId = std::min(firstId, symbol->id);
  }
  Arrival run();

private:
  bool isSpent() const { return trace.getWork() > lastWork; }
  bool mayHold(Expr value);
  bool mayHold(const Symbol &symbol);
  Truth holds(Expr condition, unsigned lane) {
    if (lane != anyLane)
      return scenario.holds(condition, lane);
    return Scenario::isShared(condition.getTraits())
               ? scenario.holds(condition, 0)
               : Truth::Unknown;
  }
  Truth surelyHolds(Expr condition, unsigned lane, const Fact *known);
  bool isCleared(Expr mask, unsigned lane, const Fact *known);
  /// The facts `known` hold in `lane`.
  Arrival follow(Expr value, unsigned lane, const Fact *known = nullptr);
  Arrival follow(const Symbol &symbol, unsigned lane, const Fact *known);
  /// Follows `value`, which counts only if `condition` holds.
  Arrival followIf(Expr condition, Expr value, unsigned lane,
                   const Fact *known);
  Arrival followLanes(Expr value, unsigned first, unsigned end, Expr takesPart);
  Arrival followWord(Expr value, unsigned lane);
  Arrival followLoad(const Symbol &load, unsigned lane);
  Arrival followExchange(const Symbol &symbol, unsigned lane);
  Arrival followUnknown(const Symbol &symbol, unsigned lane, const Fact *known);
  Arrival checkUse(const Event &event, ArrayRef<Expr> values, Truth most);

  Scenario &scenario;
  Trace &trace;
  const Garbage &garbage;
  const Truth enough;
  const size_t lastWork;
  /// No older symbol holds garbage. `holders` has the others, by their ids.
  uint32_t firstId = UINT32_MAX;
  std::vector<std::optional<bool>> holders;
  /// For each object, the length of its history up to the first write that may
  /// store garbage.
  DenseMap<ObjectId, size_t> firstSpoiled;
  DenseMap<std::tuple<const Symbol *, unsigned, const Fact *>, Arrival> found;
  DenseMap<std::pair<const Symbol *, unsigned>, Arrival> foundInLanes;
  /// Facts with one more condition, which each lane asks for in turn.
  DenseMap<std::tuple<const Fact *, const Sum *, const Shape *, int64_t>, Guard>
      assumed;

  /// The facts of the use that is being checked.
  const Fact *useFacts = nullptr;
  unsigned depth = 0;
};

} // namespace

bool Follower::mayHold(Expr value) {
  for (const Term &term : llvm::reverse(value.getTerms())) {
    if (term.symbol->id < firstId)
      break;
    if (mayHold(*term.symbol))
      return true;
  }
  return false;
}

bool Follower::mayHold(const Symbol &symbol) {
  if (symbol.id < firstId)
    return false;
  size_t slot = symbol.id - firstId;
  if (slot >= holders.size())
    holders.resize(trace.algebra.getNextId() - firstId);
  if (holders[slot])
    return *holders[slot];
  if (depth == budget::flowDepth || garbage.symbols.contains(&symbol))
    return true;
  llvm::SaveAndRestore nesting(depth, depth + 1);
  bool holds = false;
  if (symbol.kind == Kind::Load) {
    auto spoiled = firstSpoiled.find(symbol.datum);
    holds = spoiled != firstSpoiled.end() &&
            spoiled->second < size_t(symbol.operands[2].rest.offset);
  } else {
    holds = llvm::any_of(symbol.operands,
                         [&](Expr operand) { return mayHold(operand); });
  }
  holders[slot] = holds;
  return holds;
}

/// Whether `condition` holds. Garbage decides nothing, although the scenario
/// has a number for a read that races or lies out of bounds.
Truth Follower::surelyHolds(Expr condition, unsigned lane, const Fact *known) {
  return garbage.isOnlyIfUnwritten ||
                 follow(condition, lane, known).truth == Truth::No
             ? holds(condition, lane)
             : Truth::Unknown;
}

/// Whether `mask` is zero, and so hides the other operand. Two reads that both
/// race must not excuse each other.
bool Follower::isCleared(Expr mask, unsigned lane, const Fact *known) {
  return (garbage.isOnlyIfUnwritten || !mask.dependsOn(FromLocal)) &&
         surelyHolds(mask, lane, known) == Truth::No;
}

Arrival Follower::followIf(Expr condition, Expr value, unsigned lane,
                           const Fact *known) {
  if (!mayHold(value))
    return {};
  Truth truth = surelyHolds(condition, lane, known);
  if (truth == Truth::No || truth == Truth::Yes)
    return truth == Truth::No ? Arrival() : follow(value, lane, known);
  auto [entry, isNew] = assumed.try_emplace(
      {known, condition.sum, condition.rest.shape, condition.rest.offset});
  if (isNew)
    entry->second = trace.guards.assume({1, known}, condition);
  Guard guard = entry->second;
  if (isZeroIn(guard.mask, lane))
    return {};
  if (guard.facts == known)
    return follow(value, lane, known);
  // Fewer facts give more results that can be used again.
  if (guard.facts->depth >
      (useFacts ? useFacts->depth : 0) + budget::flowAssumptions)
    guard.facts = known;
  return restrict(follow(value, lane, guard.facts), truth);
}

Arrival Follower::follow(Expr value, unsigned lane, const Fact *known) {
  Arrival surest;
  for (const auto &[symbol, factor] : value.getTerms()) {
    if (isZeroIn(factor, lane) || !mayHold(*symbol))
      continue;
    std::tuple key(symbol, lane, known);
    auto earlier = found.find(key);
    Arrival arrival = {Truth::Unknown};
    if (earlier != found.end()) {
      arrival = earlier->second;
    } else if (depth != budget::flowDepth && !isSpent()) {
      trace.steps += 3;
      llvm::SaveAndRestore nesting(depth, depth + 1);
      arrival = follow(*symbol, lane, known);
      found[key] = arrival;
    }
    surest = takeSurer(surest, arrival);
  }
  return surest;
}

Arrival Follower::followLanes(Expr value, unsigned first, unsigned end,
                              Expr takesPart) {
  Arrival surest;
  end = std::min(end, trace.algebra.lanes.size());
  for (unsigned lane = first; lane < end && !isSpent(); ++lane)
    if (Truth truth = holds(takesPart, lane); truth != Truth::No)
      surest = takeSurer(surest, restrict(follow(value, lane), truth));
  return isSpent() ? takeSurer(surest, {Truth::Unknown}) : surest;
}

/// Follows a `value` that has gone to memory or to another lane. The algebra no
/// longer sees what was packed into it.
Arrival Follower::followWord(Expr value, unsigned lane) {
  Arrival arrival = follow(value, lane);
  arrival.isInSomeBits |=
      !value.getSymbol() || value.getSymbol()->kind == Kind::Bits;
  return arrival;
}

Arrival Follower::followLoad(const Symbol &load, unsigned lane) {
  Space space = trace.program.objects[load.datum].space;
  if (space != Space::Private && space != Space::Workgroup)
    return {};
  bool isSuspect = garbage.symbols.lookup(&load)[lane] != 0;
  Writer writer = scenario.findWriter(load, lane);
  if (writer.truth == Truth::Yes) {
    Arrival stored =
        followWord(trace.getStored(*writer.event, writer.part), writer.lane);
    return trace.getAccess(*writer.event).isCooperative() ? takeElements(stored)
                                                          : stored;
  }
  if (writer.truth == Truth::No)
    return isSuspect ? Arrival{Truth::Yes, &load, lane} : Arrival();
  auto spoiled = firstSpoiled.find(load.datum);
  if (isSuspect || (spoiled != firstSpoiled.end() &&
                    spoiled->second < size_t(load.operands[2].rest.offset)))
    return {Truth::Unknown, isSuspect ? &load : nullptr, lane};
  return {};
}

/// Follows the value that a shuffle or a collective takes from other lanes.
Arrival Follower::followExchange(const Symbol &symbol, unsigned lane) {
  ArrayRef<Expr> operands = symbol.operands;
  if (symbol.kind == Kind::Shuffled && scenario.evaluate(operands[1], lane)) {
    std::optional<unsigned> source = scenario.getSourceLane(symbol, lane);
    return source ? followWord(operands[0], *source) : Arrival();
  }
  // A scan, or a shuffle from an unknown lane, reads some of the subgroup.
  bool readsAll = symbol.kind == Kind::Collective && symbol.datum != 1;
  unsigned size = readsAll ? symbol.datum : trace.getSubgroupSize();
  unsigned first = lane - lane % size;
  if (!foundInLanes.contains({&symbol, first})) {
    Arrival arrival =
        followLanes(operands[0], first, first + size,
                    symbol.kind == Kind::Collective ? operands[1] : 1);
    arrival.isInSomeBits = true;
    foundInLanes[{&symbol, first}] = arrival;
  }
  return restrict(foundInLanes.lookup({&symbol, first}),
                  readsAll ? Truth::Yes : Truth::Unknown);
}

/// An operation that is not followed may take its inputs from any lane that
/// runs it too, as a product of matrices does.
Arrival Follower::followUnknown(const Symbol &symbol, unsigned lane,
                                const Fact *known) {
  auto followInputs = [&](unsigned from, const Fact *facts) {
    Arrival surest;
    bool isInAll = true;
    for (Expr operand : symbol.operands) {
      Arrival arrival = follow(operand, from, facts);
      isInAll &= arrival.truth > Truth::Unknown;
      surest = takeSurer(surest, arrival);
    }
    surest.isInPart |= symbol.datum == program::wholeMatrix && !isInAll;
    return surest;
  };
  Arrival own = followInputs(lane, known);
  auto guard = trace.guardsOfUnknowns.find(&symbol);
  if (own.truth != Truth::No || guard == trace.guardsOfUnknowns.end())
    return own;
  unsigned count = trace.algebra.lanes.size();
  unsigned size =
      trace.survey.cooperatesInWorkgroup ? count : trace.getSubgroupSize();
  unsigned first = lane - lane % size;
  if (!foundInLanes.contains({&symbol, first})) {
    Arrival found;
    for (unsigned other = first;
         other != std::min(first + size, count) && found.truth == Truth::No;
         ++other)
      if (guard->second.mask[other])
        if (Arrival each = followInputs(other, guard->second.facts);
            each.truth != Truth::No &&
            scenario.holds(guard->second, other) != Truth::No)
          found = each;
    foundInLanes[{&symbol, first}] = restrict(found, Truth::Unknown);
  }
  return foundInLanes.lookup({&symbol, first});
}

Arrival Follower::follow(const Symbol &symbol, unsigned lane,
                         const Fact *known) {
  if (!isZeroIn(garbage.symbols.lookup(&symbol), lane) &&
      !(garbage.isOnlyIfUnwritten && symbol.kind == Kind::Load))
    return {Truth::Yes, &symbol, lane};
  if (lane == anyLane && llvm::is_contained({Kind::Load, Kind::Shuffled,
                                             Kind::Collective, Kind::Unknown},
                                            symbol.kind))
    return {Truth::Unknown};
  ArrayRef<Expr> operands = symbol.operands;
  switch (symbol.kind) {
  case Kind::Load:
    return followLoad(symbol, lane);
  case Kind::Choice: {
    Arrival first = followIf(operands[0], operands[1], lane, known);
    Arrival second =
        followIf(trace.algebra.negate(operands[0]), operands[2], lane, known);
    // What arrives on both sides needs no answer to the test.
    if (first.truth != Truth::No && second.truth != Truth::No) {
      first = follow(operands[1], lane, known);
      first.truth =
          std::min(first.truth, follow(operands[2], lane, known).truth);
    }
    return takeSurer(follow(operands[0], lane, known),
                     takeSurer(first, second));
  }
  case Kind::Both:
    // Of two bad operands, neither can be relied on to hide the other.
    if (mayHold(operands[0]) && mayHold(operands[1]) &&
        follow(operands[0], lane, known).truth == Truth::Yes &&
        follow(operands[1], lane, known).truth == Truth::Yes)
      break;
    if (!garbage.isOnlyIfUnwritten && operands[0].dependsOn(FromLocal) &&
        operands[1].dependsOn(FromLocal))
      return restrict(takeSurer(follow(operands[0], lane, known),
                                follow(operands[1], lane, known)),
                      Truth::Unknown);
    return takeSurer(followIf(operands[1], operands[0], lane, known),
                     followIf(operands[0], operands[1], lane, known));
  case Kind::Product:
    if (llvm::any_of(operands, [&](Expr factor) {
          return isCleared(factor, lane, known);
        }))
      return {};
    break;
  case Kind::Bits:
    // A mask may clear the bad bits, and single bits are not followed.
    if (static_cast<Opcode>(symbol.datum) != Opcode::And)
      break;
    if (isCleared(operands[0], lane, known) ||
        isCleared(operands[1], lane, known))
      return {};
    return restrict(takeSurer(follow(operands[0], lane, known),
                              follow(operands[1], lane, known)),
                    Truth::Unknown);
  case Kind::Carried:
    return restrict(follow(operands[1], lane, known),
                    symbol.accumulates || holds(operands[0], lane) == Truth::No
                        ? Truth::Yes
                        : Truth::Unknown);
  case Kind::Shuffled:
    return takeSurer(follow(operands[1], lane, known),
                     followExchange(symbol, lane));
  case Kind::Collective:
    return followExchange(symbol, lane);
  case Kind::Unknown:
    return followUnknown(symbol, lane, known);
  default:
    break;
  }
  Arrival surest;
  for (Expr operand : operands)
    surest = takeSurer(surest, follow(operand, lane, known));
  bool mayIgnoreInputs = (symbol.kind == Kind::Opaque &&
                          symbol.datum >= program::partialFunction) ||
                         (surest.isInSomeBits &&
                          llvm::is_contained({Kind::Quotient, Kind::Remainder,
                                              Kind::Wrapped, Kind::Bits},
                                             symbol.kind));
  return restrict(surest, mayIgnoreInputs ? Truth::Unknown : Truth::Yes);
}

Arrival Follower::checkUse(const Event &event, ArrayRef<Expr> values,
                           Truth most) {
  bool takesMatrix = event.kind == Event::Kind::Access &&
                     trace.getAccess(event).isCooperative();
  Arrival surest;
  for (Expr value : values) {
    llvm::SaveAndRestore atUse(useFacts, event.guard.facts);
    if (!mayHold(value) || follow(value, anyLane, useFacts).truth == Truth::No)
      continue;
    unsigned unsure = 0;
    for (unsigned lane = 0;
         lane != trace.algebra.lanes.size() && unsure != budget::unsureLanes;
         ++lane) {
      useFacts = nullptr;
      if (!event.guard.mask[lane] || follow(value, lane).truth == Truth::No)
        continue;
      Truth runs = std::min(most, scenario.runs(event, lane));
      useFacts = event.guard.facts;
      if (runs > surest.truth) {
        Arrival arrival = restrict(follow(value, lane, useFacts), runs);
        surest =
            takeSurer(surest, takesMatrix ? arrival : takeElements(arrival));
      }
      unsure += runs != Truth::No && surest.truth != Truth::No;
      if (surest.truth >= std::min(most, enough))
        break;
    }
  }
  surest.use = &event;
  return surest;
}

Arrival Follower::run() {
  Arrival surest;
  for (const Event &event : trace.events) {
    ArrayRef<Expr> used, kept;
    if (event.kind == Event::Kind::Use) {
      used = event.operands;
    } else if (event.kind == Event::Kind::Carry ||
               event.kind == Event::Kind::Unread) {
      kept = event.operands;
    } else if (event.kind == Event::Kind::Access) {
      const Access &access = trace.getAccess(event);
      ArrayRef<Expr> stored =
          event.operands.drop_front(3 * access.indices.size());
      bool leaves = isResource(trace.getObject(event).space) ||
                    (access.writes() && access.reads());
      Arrival inAddress =
          checkUse(event, event.operands.drop_back(stored.size()), Truth::Yes);
      inAddress.isInAddress = true;
      surest = takeSurer(surest, inAddress);
      if (leaves)
        used = stored;
      // A variable that starts anew is for the caller to suspect.
      if (!leaves && !isReset(trace.program, trace.program[event.node]) &&
          checkUse(event, stored, Truth::Unknown).truth != Truth::No) {
        ArrayRef<uint32_t> history = trace.histories[access.object];
        firstSpoiled.try_emplace(
            access.object,
            llvm::lower_bound(history, &event - trace.events.data()) -
                history.begin());
        // An earlier read of the next iteration may see it.
        if (event.iteration)
          kept = stored;
      }
    }
    surest = takeSurer(surest, checkUse(event, used, Truth::Yes));
    if (surest.truth == Truth::No)
      surest = checkUse(event, kept, Truth::Unknown);
    if (surest.truth >= enough || isSpent())
      break;
  }
  if (!trace.isComplete || isSpent())
    return takeSurer(surest, {Truth::Unknown});
  return surest;
}

Arrival engine::findArrival(Scenario &scenario, const Garbage &garbage,
                            Truth enough) {
  return Follower(scenario, garbage, enough).run();
}

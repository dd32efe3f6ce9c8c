//===- Bounds.cpp - Whether the accesses to an object stay within it ------===//

#include "Bounds.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Overlap.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

Expr BoundsClaim::getStart(Trace &trace, Reading reading) const {
  if (position)
    return trace.getIndex(*event, *position, reading);
  return reading == Reading::Plain ? event->value
                                   : trace.getAddress(*event, reading);
}

/// The values that are at most zero if `claim` holds for `start`.
static std::array<Expr, 2> getExcesses(Algebra &algebra,
                                       const BoundsClaim &claim, Expr start) {
  return {algebra.subtract(claim.floor, start),
          algebra.subtract(start.plus(claim.span), claim.extent)};
}

/// An unrolled turn of a loop has limits of its own, which hold only if it
/// runs. This makes `excess` and `guard` stand for that turn and all that
/// follow, as the loop's summary does, and returns whether it could.
static bool addLaterTurns(Trace &trace, const BoundsClaim &claim, Expr &excess,
                          Guard &guard) {
  Algebra &algebra = trace.algebra;
  BoundsClaim later = claim;
  later.event = claim.summary;
  const Iteration &loop = *later.event->iteration;
  const Symbol &counter = *loop.counter.getSymbol();
  Expr turns = algebra.makeSymbol(Symbol::Kind::Counter, 0, {}, counter.range,
                                  counter.traits, counter.typical);
  Expr step = algebra.factorOut(later.getStart(trace), counter).first;
  if (step == 0 || step.getTraits().birth >= counter.id)
    return false;
  ArrayRef<Expr> rooms = trace.prover.getInequalities(guard.facts);
  Guard widened = guard;
  for (Expr test : getConditions(later.event->guard.facts, loop.entry.facts)) {
    if (!mentions(test, counter))
      continue;
    SmallVector<Expr, 2> laterRooms;
    algebra.addInequalities(test, laterRooms);
    if (laterRooms.size() != 1)
      return false;
    auto [change, first] = algebra.factorOut(laterRooms.front(), counter);
    const Expr *room = llvm::find_if(rooms, [&, first = first](Expr each) {
      return each.sum == first.sum && each.rest.shape == first.rest.shape;
    });
    if (room == rooms.end())
      return false;
    widened = trace.guards.assume(
        widened, algebra.atLeastZero(
                     algebra.add(*room, algebra.multiply(change, turns))));
  }
  if (widened == guard)
    return false;
  guard = widened;
  excess = algebra.add(excess, algebra.multiply(step, turns));
  return true;
}

/// The size of the outermost element of `event`, if `excess` is to be kept by
/// the size of its buffer alone. It is zero otherwise.
static int64_t getBlockBytes(Trace &trace, const Event &event, Expr excess,
                             Guard guard) {
  Expr size = trace.sizes[trace.getAccess(event).object].value_or(0);
  bool isPlain = size.getSymbol() && size.getTraits().readsSize &&
                 !trace.algebra.add(excess, size).getTraits().readsSize &&
                 !(guard.facts && guard.facts->traits.readsSize) &&
                 !trace.getAccess(event).indices.empty();
  return isPlain && event.operands[2].isConstant()
             ? event.operands[2].rest.offset
             : 0;
}

/// Whether `limit` reaches past the last row that is counted, where the row of
/// `excess` differs between lanes. The last of `n` rows starts at `n - 1`.
static bool needsSpareRows(Expr excess, Expr limit) {
  return llvm::any_of(excess.getTerms(), [&](const Term &row) {
    return !row.factor.isUniform() && row.factor.getLow() > 0 &&
           llvm::none_of(limit.getTerms(), [&](const Term &term) {
             return term.symbol == row.symbol && term.factor.offset < 0;
           });
  });
}

/// The same as `Prover::findLimits`, but where an access reaches past the index
/// that is tested, it asks only for the last whole step.
static std::optional<Limits> findTightLimits(Trace &trace, const Event &event,
                                             Expr excess, Guard guard) {
  auto find = [&](Guard known) {
    std::optional<Limits> limits;
    if (int64_t bytes = getBlockBytes(trace, event, excess, known); bytes > 1)
      limits = trace.prover.findBlockLimits(excess, bytes, known);
    return limits ? limits : trace.prover.findLimits(excess, known);
  };
  std::optional<Limits> limits = find(guard);
  if (!limits || limits->excesses.empty() || !excess.getTraits().readsSize)
    return limits;
  if (!needsSpareRows(excess, limits->excesses.front()) &&
      limits->excesses.front().rest.offset <=
          std::max<int64_t>(trace.getAccess(event).offsetBytes, 0))
    return limits;
  Guard rounded = trace.prover.roundToSteps(guard);
  if (rounded == guard || rounded.isEmpty())
    return limits;
  std::optional<Limits> tight = find(rounded);
  return tight && tight->excesses.size() == limits->excesses.size() &&
                 !tight->isRestrictive
             ? tight
             : limits;
}

static std::optional<Limits>
findTightLimits(Trace &trace, const BoundsClaim &claim, Expr excess) {
  const Event &event = *claim.event;
  // A test of the whole index bounds it better than its digits do.
  if (Expr digits = spellDividend(trace.algebra, excess);
      digits != excess && excess.getTraits().readsSize &&
      llvm::all_of(trace.prover.getInequalities(event.guard.facts),
                   [&](Expr room) {
                     Expr index = trace.algebra.multiply(room, -1);
                     return spellDividend(trace.algebra, index) == index;
                   }))
    excess = digits;
  Expr inAllTurns = excess;
  Guard guard = event.guard;
  if (claim.summary && excess.getTraits().readsSize &&
      addLaterTurns(trace, claim, inAllTurns, guard))
    if (auto limits = findTightLimits(trace, event, inAllTurns, guard))
      return limits;
  return findTightLimits(trace, event, excess, event.guard);
}

/// A test such as `id != last` is meant for a grid that ends at `last`, and
/// there it says that `id` is below `last`. This gives the limits for both
/// claims.
static std::optional<Limits>
findLimitsBeforeEnd(Trace &trace, const Event &event, Expr excess) {
  Algebra &algebra = trace.algebra;
  for (Expr condition : getConditions(event.guard.facts)) {
    auto [test, holds] = Algebra::getLiteral(condition);
    if (!test || holds || test->kind != Symbol::Kind::IsZero ||
        !condition.dependsOn(FromGroup) || !condition.dependsOn(FromHost))
      continue;
    Expr past = test->operands.front();
    const Term *id = llvm::find_if(past.getTerms(), [](const Term &term) {
      return term.symbol->kind == Symbol::Kind::Group;
    });
    if (id == past.getTerms().end() || condition.dependsOn(FromData) ||
        !mentions(excess, *id->symbol))
      continue;
    if (id->factor.getLow() < 0)
      past = algebra.multiply(past, -1);
    Guard before = trace.guards.assume(event.guard, algebra.less(past, 0));
    if (before.isEmpty())
      continue;
    std::optional<Limits> limits =
        findTightLimits(trace, event, past, event.guard);
    std::optional<Limits> more = findTightLimits(trace, event, excess, before);
    if (!limits || !more || more->isRestrictive)
      continue;
    limits->excesses.append(more->excesses);
    return limits;
  }
  return std::nullopt;
}

/// If `excess` says that a number from a buffer is negative, and `guard` skips
/// -1, the buffer may hold that mark but nothing lower.
static std::optional<Expr> findLimitAtMark(Trace &trace, Guard guard,
                                           Expr excess) {
  Algebra &algebra = trace.algebra;
  ArrayRef<Term> terms = excess.getTerms();
  if (!excess.dependsOn(FromData) || terms.size() != 1 ||
      excess.rest.getHigh() > 0 || terms.front().factor.getHigh() >= 0)
    return std::nullopt;
  const Symbol &number = *terms.front().symbol;
  if (trace.guards.decide(guard, algebra.isZero(number.expr.plus(1))) != false)
    return std::nullopt;
  for (Expr axiom : number.axioms)
    if (Expr negative = algebra.subtract(axiom, number.expr);
        negative.dependsOn(FromHost) && Prover::isSettledByHost(negative))
      return negative.plus(-1);
  return std::nullopt;
}

/// The limits that keep `excess` at zero or below, if a host might keep them.
static std::optional<Limits> findUsefulLimits(Trace &trace,
                                              const BoundsClaim &claim,
                                              Expr excess, bool &isFutile) {
  const Event &event = *claim.event;
  const Event &first = trace.getFirstRun(event);
  std::optional<Limits> limits;
  if (std::optional<Expr> limit = findLimitAtMark(trace, event.guard, excess))
    limits = Limits{{*limit}};
  else if (excess.isConcrete())
    limits = trace.prover.findLimitsToSkip(
        event.guard,
        trace.algebra.lanes.intersect(event.guard.mask,
                                      trace.algebra.less(0, excess).rest),
        first.value == event.value ? std::nullopt : std::optional(first.guard));
  else
    limits = findTightLimits(trace, claim, excess);
  // No buffer has a spare element after the last.
  if (limits && !limits->excesses.empty() && excess.getTraits().readsSize &&
      limits->excesses.front().rest.offset > 0)
    if (auto tight = findLimitsBeforeEnd(trace, event, excess))
      limits = std::move(tight);
  // A later turn of a loop that the host counts may surely pass the end.
  if (LaneRange range = trace.algebra.getLaneRange(excess);
      !limits && !excess.isConcrete() && first.value != event.value &&
      trace.algebra.lanes.getRange(range.low, event.guard.mask).high > 0)
    limits = trace.prover.findLimitsToSkip(event.guard, event.guard.mask,
                                           first.guard);
  // No binding is large enough for an offset that needs more than 32 bits.
  isFutile = limits ? !policy::isFair(trace, event, *limits)
                    : trace.getObject(event).binding &&
                          trace.prover.provesAtMost(1, excess, event.guard);
  if (!limits || isFutile ||
      !(claim.extent.dependsOn(FromHost) ||
        policy::leavesUsefulProblem(trace, event, *limits)))
    return std::nullopt;
  return limits;
}

/// A tested number may have wrapped. This bounds the start of `claim` in terms
/// of such numbers, and returns whether it could.
static bool limitTestedStart(Trace &trace, const BoundsClaim &claim,
                             ObjectBounds &bounds) {
  const Event &event = *claim.event;
  Expr start = claim.getStart(trace, Reading::Tested);
  if (start == claim.getStart(trace) ||
      trace.survey.isBehindPointer(trace.getAccess(event).object))
    return false;
  SmallVector<std::pair<const Event *, Limits>, 2> found;
  for (Expr excess : getExcesses(trace.algebra, claim, start)) {
    if (trace.prover.provesAtMost(excess, 0, event.guard))
      continue;
    bool isFutile = false;
    std::optional<Limits> limits =
        findUsefulLimits(trace, claim, excess, isFutile);
    if (!limits)
      return false;
    found.emplace_back(&event, std::move(*limits));
  }
  bounds.isPlain = false;
  llvm::append_range(bounds.limits, found);
  return true;
}

static void checkClaim(Trace &trace, const BoundsClaim &claim,
                       ObjectBounds &bounds) {
  Algebra &algebra = trace.algebra;
  const Event &event = *claim.event;
  Expr start = claim.getStart(trace);
  if (claim.extent.isConstant()) {
    Range range = algebra.getRange(start, event.guard.mask);
    if (range.low >= claim.floor &&
        range.high + claim.span <= claim.extent.rest.offset) {
      if (!start.isConcrete())
        bounds.guardedNodes.insert(event.node);
      return;
    }
  }
  bounds.guardedNodes.insert(event.node);
  // Only a test of a size that nobody stated can prove that an access fits.
  const Fact *facts = event.guard.facts;
  bool testsSize =
      start.getTraits().readsSize || (facts && facts->traits.readsSize);
  auto holds = [&](Expr excess) {
    return (testsSize || !excess.getTraits().readsSize) &&
           trace.prover.provesAtMost(excess, 0, event.guard);
  };
  // Once the proof has failed, only a witness is still of interest.
  SmallVector<Expr, 2> open;
  for (Expr excess : getExcesses(algebra, claim, start)) {
    if (!bounds.hold() && !policy::isForKernelToKeep(excess) &&
        !claim.extent.isConstant())
      bounds.openNodes.insert(event.node);
    else if (!holds(excess))
      open.push_back(excess);
  }
  if (open.empty())
    return;
  // The guard may speak of the index as it is after wrapping.
  for (Reading reading : {Reading::Unsigned, Reading::Signed}) {
    Expr wrapped = claim.getStart(trace, reading);
    if (wrapped != start &&
        llvm::all_of(getExcesses(algebra, claim, wrapped), holds)) {
      bounds.isPlain = false;
      return;
    }
  }
  // Bounds on a wrapped index are tighter, but a proof of no races cannot use
  // them. So they come first only in a buffer that cannot have a race.
  ArrayRef<NodeId> accesses =
      trace.survey.getAccesses(trace.getAccess(event).object);
  auto isAtomic = [&](NodeId id) {
    return trace.program.getAccess(trace.program[id]).isAtomic();
  };
  if (facts && facts->traits.wraps &&
      trace.getObject(event).space == Space::Buffer &&
      (!trace.survey.isWritten(trace.getAccess(event).object) ||
       llvm::all_of(accesses, isAtomic)) &&
      limitTestedStart(trace, claim, bounds))
    return;
  size_t limits = bounds.limits.size(), doubts = bounds.doubts.size();
  for (Expr excess : open) {
    bool isFutile = false;
    bool isExpected =
        policy::letsDataThrough(trace, event, excess, claim.extent);
    if (auto limits = isExpected
                          ? std::nullopt
                          : findUsefulLimits(trace, claim, excess, isFutile)) {
      bounds.limits.emplace_back(&event, std::move(*limits));
      continue;
    }
    bounds.doubts.push_back({claim, excess, isFutile, isExpected});
  }
  if (bounds.doubts.size() == doubts)
    return;

  size_t plainLimits = bounds.limits.size();
  if (doubts == 0 && limitTestedStart(trace, claim, bounds)) {
    bounds.doubts.clear();
    bounds.limits.erase(bounds.limits.begin() + limits,
                        bounds.limits.begin() + plainLimits);
  } else {
    bounds.openNodes.insert(event.node);
  }
}

/// The byte after the last that `event` may touch while each index stays within
/// its extent, which it must have.
static Expr getReach(Trace &trace, const Event &event) {
  const Access &access = trace.getAccess(event);
  Expr reach = access.offsetBytes + int64_t(access.parts) * access.partBytes;
  for (auto [position, form] : llvm::enumerate(access.indices))
    if (!form.isCheckOnly)
      reach = trace.algebra.add(
          reach,
          trace.algebra.multiply(
              trace.getExtent(event, position)->plus(-int64_t(form.span)),
              event.operands[3 * position + 2]));
  return reach;
}

static void checkAccess(Trace &trace, const Event &event, const Event *summary,
                        ObjectBounds &bounds) {
  const Access &access = trace.getAccess(event);
  size_t doubts = bounds.doubts.size();
  bool hasAllExtents = true;
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    std::optional<Expr> extent = trace.getExtent(event, position);
    if (extent)
      checkClaim(trace, {&event, summary, position, form.span, *extent},
                 bounds);
    hasAllExtents &= extent.has_value();
  }
  // A buffer holds what its type says. A view may still reach past the end.
  std::optional<Expr> size = trace.sizes[access.object];
  if (hasAllExtents &&
      (!size || size->dependsOn(FromHost) || bounds.doubts.size() != doubts ||
       (access.offsetBytes >= 0 &&
        trace.prover.provesAtMost(getReach(trace, event), *size, event.guard))))
    return;
  if (size)
    checkClaim(trace,
               {&event, summary, std::nullopt,
                int64_t(access.parts) * access.partBytes, *size,
                trace.program.getFloor(access)},
               bounds);
  else if (!bounds.unchecked)
    bounds.unchecked = &event;
}

/// Under `isWhole || i < n`, each side has its own bound. This gives `event`
/// once for each, if the host alone settles one of them.
static SmallVector<const Event *, 2> splitByMode(Trace &trace,
                                                 const Event &event) {
  Algebra &algebra = trace.algebra;
  unsigned read = 0;
  for (const Fact *fact = event.guard.facts; fact && read++ != budget::modes;
       fact = fact->previous) {
    auto [neither, holds] = Algebra::getLiteral(fact->condition);
    if (!neither || holds || neither->kind != Symbol::Kind::Both)
      continue;
    Expr mode = algebra.negate(neither->operands[0]);
    Expr test = algebra.negate(neither->operands[1]);
    if (test.getTraits().level == Level::Dispatch)
      std::swap(mode, test);
    if (!mode.isOfHost() || test.getTraits().level == Level::Dispatch)
      continue;
    SmallVector<const Event *, 2> sides;
    for (Expr side : {mode, algebra.both(algebra.negate(mode), test)}) {
      auto *copy = new (algebra.allocator) Event(event);
      copy->guard = trace.guards.assume(event.guard, side);
      if (!copy->guard.isEmpty())
        sides.push_back(copy);
    }
    return sides;
  }
  return {&event};
}

/// For each access in an unrolled turn, the same access in the loop's summary.
static DenseMap<const Event *, const Event *> findSummaries(Trace &trace) {
  DenseMap<const Event *, const Event *> summaries;
  DenseMap<std::pair<NodeId, const Iteration *>, const Event *> next;
  for (const Event &event : llvm::reverse(trace.events)) {
    if (event.kind != Event::Kind::Access || event.isEcho() ||
        !isResource(trace.getObject(event).space))
      continue;
    if (const Event *summary = next.lookup({event.node, event.iteration}))
      summaries[&event] = summary;
    if (event.iteration)
      next[{event.node, event.iteration->outer}] = &event;
  }
  return summaries;
}

std::vector<ObjectBounds> engine::checkBounds(Trace &trace, Property property) {
  DenseMap<const Event *, const Event *> summaries;
  if (property == Property::BufferBounds)
    summaries = findSummaries(trace);
  std::vector<ObjectBounds> objects(trace.program.objects.size());
  size_t lastWork = trace.getWork() + budget::bounds;
  for (const Event &event : trace.getEvents(Event::Kind::Access)) {
    if (getBoundsProperty(trace.getObject(event).space) != property ||
        trace.getObject(event).isRobust)
      continue;
    ObjectBounds &bounds = objects[trace.getAccess(event).object];
    // When the work is spent, what is known in each lane is still checked.
    if (trace.getWork() <= lastWork || event.value.isConcrete()) {
      for (const Event *side : splitByMode(trace, event))
        checkAccess(trace, *side, summaries.lookup(&event), bounds);
    } else if (!bounds.unchecked) {
      bounds.unchecked = &event;
      bounds.reason = Gap::Reason::TooManyAccesses;
    }
  }
  // Whatever passes the edge of an image is harmless if the image is robust.
  for (auto [id, bounds] : llvm::enumerate(objects)) {
    std::optional<Expr> robust = trace.getTerm(Formula::Kind::Robust, id);
    if (!robust || bounds.hold())
      continue;
    ObjectBounds dropped;
    dropped.guardedNodes = std::move(bounds.guardedNodes);
    for (const Event &event : trace.getEvents(Event::Kind::Access))
      if (trace.getAccess(event).object == id)
        dropped.limits.push_back({&event, {{trace.algebra.negate(*robust)}}});
    bounds = std::move(dropped);
  }
  return objects;
}

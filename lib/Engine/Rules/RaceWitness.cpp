//===- RaceWitness.cpp - Two invocations that race ------------------------===//

#include "RaceWitness.h"
#include "Engine/Prove/Overlap.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

namespace {

/// How many pairs of lanes are looked at for each lane.
constexpr size_t mostPartners = 4;

class Race {
public:
  Race(Inquiry &inquiry, Ordering &ordering, const Conflict &conflict);
  bool run(bool isQuiet);

private:
  /// A lane of the earlier access, and one of the later.
  struct Pair {
    unsigned first, second;
    Truth truth;
    /// How many bytes into the later access the two meet.
    int64_t offset;
  };

  Truth test(Scenario &scenario);
  void findPairs(Scenario &early, Scenario &late);
  bool storeSameValue(Scenario &early, Scenario &late, const Event &left,
                      const Event &right, Pair pair);
  StringRef findExcuse(Scenario &early, Scenario &late);
  std::vector<Remark> makeNotes();

  Inquiry &inquiry;
  Trace &trace;
  Ordering &ordering;
  const Conflict &conflict;
  const Event &earlier, &later;
  Stretch first, second;
  /// The read whose address comes from data, if there is one.
  const Event *lookup = nullptr;
  /// The pairs of the last scenario, the best first.
  std::vector<Pair> pairs;
  /// The other workgroup, and whether it makes the earlier access.
  std::optional<Scenario> neighbour;
  bool isNeighbourEarlier = false;
};

} // namespace

/// Whether `read` looks up a table by data while many invocations fill it. Its
/// witness takes that data to be zero.
static bool isLookup(Trace &trace, const Event &read, const Event &write) {
  LaneTable &lanes = trace.algebra.lanes;
  return trace.getObject(read).space == Space::Workgroup &&
         !trace.getAccess(read).writes() && write.value.isConcrete() &&
         !lanes.getRange(write.value.rest, write.guard.mask).isPoint() &&
         read.value.dependsOn(FromData | FromLocal) &&
         llvm::all_of(read.value.getTerms(), [&](const Term &term) {
           return term.symbol->expr.dependsOn(FromData | FromLocal) &&
                  term.symbol->range.low.getHigh() <= 0;
         });
}

Race::Race(Inquiry &inquiry, Ordering &ordering, const Conflict &conflict)
    : inquiry(inquiry), trace(inquiry.trace), ordering(ordering),
      conflict(conflict), earlier(conflict.earlier), later(conflict.later),
      first(getStretch(trace, earlier)), second(getStretch(trace, later)) {
  if (isLookup(trace, later, earlier))
    lookup = &later;
  else if (isLookup(trace, earlier, later))
    lookup = &earlier;
  if (lookup)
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
        if (kind != Symbol::Kind::Host || first.sum != second.sum)
          return false;
        needsAllSizes = true;
      }
    }
  }
  return true;
}

bool engine::mayHaveWitness(Trace &trace, const Event &earlier,
                            const Event &later, Level shared) {
  if (isLookup(trace, later, earlier) || isLookup(trace, earlier, later))
    return true;
  Expr first = earlier.value, second = later.value;
  cancelSharedTerms(trace.algebra, first, second, shared);
  bool needsAllSizes = false;
  return trace.isWholeWorkgroup() && areKnown(first, second, needsAllSizes);
}

void Race::findPairs(Scenario &early, Scenario &late) {
  unsigned count = trace.algebra.lanes.size();
  std::vector<std::tuple<int64_t, unsigned, Truth>> starts;
  for (unsigned lane = 0; lane != count; ++lane)
    if (Truth runs = early.runs(earlier, lane); runs > Truth::Unknown)
      if (Evaluation start = early.evaluate(first.first, lane);
          start && !early.isOutOfBounds(earlier, lane))
        starts.emplace_back(start.number, lane, runs);
  llvm::sort(starts);

  // Data that leads two writers to one place may be meant to elect one.
  auto isElected = [&](const Event &event, Truth runs) {
    return runs != Truth::Yes && trace.getAccess(event).writes() &&
           (conflict.axis || !event.guard.hasUniformFacts());
  };
  unsigned size = conflict.axis ? 0 : conflict.actorSize;
  for (unsigned lane = 0; lane != count && !starts.empty(); ++lane) {
    Truth runs = late.runs(later, lane);
    Evaluation start = {Truth::No};
    if (runs > Truth::Unknown && !late.isOutOfBounds(later, lane))
      start = late.evaluate(second.first, lane);
    size_t most = pairs.size() + mostPartners;
    for (auto other = llvm::lower_bound(
             starts, std::tuple(start.number - first.bytes + 1, 0U, Truth::No));
         start && other != starts.end() && pairs.size() != most &&
         std::get<int64_t>(*other) < start.number + second.bytes;
         ++other) {
      auto [address, partner, partnerRuns] = *other;
      if ((size == 0 || lane / size != partner / size) &&
          !(isElected(earlier, partnerRuns) && isElected(later, runs)))
        pairs.push_back({partner, lane,
                         std::min({runs, partnerRuns,
                                   lookup ? Truth::WithSomeData : Truth::Yes}),
                         std::max<int64_t>(address - start.number, 0)});
    }
  }
  auto surest = llvm::max_element(
      pairs, [](Pair left, Pair right) { return left.truth < right.truth; });
  if (surest != pairs.end())
    std::iter_swap(pairs.begin(), surest);
}

Truth Race::test(Scenario &scenario) {
  pairs.clear();
  if (!conflict.axis) {
    findPairs(scenario, scenario);
    if (pairs.empty() || (!conflict.weakOrder &&
                          !ordering.isSurelyUnordered(scenario, earlier, later,
                                                      pairs.front().first,
                                                      pairs.front().second)))
      return Truth::No;
    return pairs.front().truth;
  }

  const Symbol &group = *trace.getGroup(*conflict.axis).getSymbol();
  int64_t id = scenario.getGroup()[*conflict.axis];
  int64_t last = trace.dispatch.groups[*conflict.axis].value_or(2) - 1;
  for (int64_t other : {id + 1, last}) {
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

/// Whether two writes store the same bytes at the same place.
bool Race::storeSameValue(Scenario &early, Scenario &late, const Event &left,
                          const Event &right, Pair pair) {
  const Access &one = trace.getAccess(left), &other = trace.getAccess(right);
  if (one.reads() || other.reads() || one.parts != other.parts ||
      one.partBytes != other.partBytes ||
      early.getFingerprint(left.value, pair.first) !=
          late.getFingerprint(right.value, pair.second))
    return false;
  uint64_t mask = llvm::maxUIntN(std::min(64U, 8 * one.partBytes));
  return llvm::all_of(llvm::seq(std::min(one.parts, 64U)), [&](unsigned part) {
    return ((early.getFingerprint(trace.getStored(left, part), pair.first) ^
             late.getFingerprint(trace.getStored(right, part), pair.second)) &
            mask) == 0;
  });
}

/// Why known hardware comes to no harm, if it does not. Otherwise it moves a
/// harmful pair to the front.
StringRef Race::findExcuse(Scenario &early, Scenario &late) {
  if (conflict.weakOrder)
    return trace.getObject(later).space == Space::Buffer
               ? "a fence orders only a buffer that is declared coherent"
               : "a barrier orders only accesses that are marked non-private";
  if (lookup)
    return {};
  auto isHarmless = [&](Pair pair) {
    if (trace.getAccess(later).writes())
      return storeSameValue(early, late, earlier, later, pair);
    // The reader has stored that value itself.
    return late.runs(earlier, pair.second) >= pair.truth &&
           storeSameValue(early, late, earlier, earlier, pair);
  };
  auto harmful = llvm::find_if_not(pairs, isHarmless);
  if (harmful == pairs.end())
    return "all of them store the same value";
  if (harmful->truth == pairs.front().truth)
    std::iter_swap(pairs.begin(), harmful);

  bool isLaterRead = !trace.getAccess(later).writes();
  if (!isLaterRead && trace.getAccess(earlier).writes())
    return {};
  std::vector<bool> isReader(trace.algebra.lanes.size());
  for (Pair pair : pairs)
    isReader[isLaterRead ? pair.second : pair.first] = true;
  Mask readers = trace.algebra.lanes.generate(
      [&](unsigned lane) { return isReader[lane]; });
  if (inquiry.isUsed(isLaterRead ? late : early, isLaterRead ? later : earlier,
                     readers) == Truth::No)
    return "the value that is read is never used";
  return {};
}

std::vector<Remark> Race::makeNotes() {
  std::vector<Remark> notes;
  const Access &access = trace.getAccess(earlier);
  bool hasLooped = !conflict.axis && earlier.node >= later.node;
  // One operation of the source may be an access for each of its elements.
  bool isOneOperation =
      &earlier == &later ||
      (!hasLooped && access.writes() && trace.getAccess(later).writes() &&
       inquiry.program[earlier.node].origin ==
           inquiry.program[later.node].origin);
  if (!isOneOperation)
    notes.push_back(inquiry.makeNote(
        earlier.node,
        Twine(access.isAtomic() ? "the atomic " : "the ") +
            (access.writes() ? "write" : "read") +
            (hasLooped ? ", in the loop's previous iteration" : "")));
  if (conflict.weakOrder) {
    notes.push_back(
        inquiry.makeNote(conflict.weakOrder->node, "this does not order them"));
    return notes;
  }
  if (access.isAtomic() && trace.getAccess(later).isAtomic()) {
    notes.push_back(inquiry.makeNote(
        later.node, "two atomic operations race unless they have one size, and "
                    "a scope that covers both invocations"));
    return notes;
  }
  if (conflict.axis || isOneOperation) {
    notes.push_back(inquiry.makeNote(
        later.node,
        conflict.axis ? "no barrier orders two workgroups; an atomic operation "
                        "here, or a second dispatch, would mend it"
                      : "an atomic operation here, or one writer for each "
                        "element, would mend it"));
    return notes;
  }

  Space space = trace.getObject(later).space;
  for (const Event *event :
       llvm::reverse(ordering.getBetween(earlier, later))) {
    const program::Barrier *barrier = ordering.getBarrier(*event);
    if (!barrier || !trace.guards.implies(later.guard, event->guard.facts))
      continue;
    notes.push_back(inquiry.makeNote(
        event->node,
        barrier->waitsFor == Scope::Invocation
            ? "this fence makes nobody wait; a barrier here would order them"
        : barrier->waitsFor == Scope::Subgroup
            ? "this waits only for a subgroup; a barrier for the workgroup "
              "here "
              "would order them"
        : space == Space::Workgroup
            ? "this does not order workgroup memory; a barrier here that does "
              "would order them"
            : "this does not order buffers; a barrier here that does would "
              "order them"));
    return notes;
  }
  // The barrier must stand outside the branches that hold only the later
  // access.
  NodeId place = later.node;
  for (NodeId owner = inquiry.survey.getParent(place);
       owner != noNode && inquiry.program[owner].opcode != Opcode::Loop &&
       (earlier.node < owner || earlier.node > inquiry.program[owner].datum);
       owner = inquiry.survey.getParent(owner))
    if (inquiry.program[owner].opcode == Opcode::If)
      place = owner;
  notes.push_back(inquiry.makeNote(
      place, space == Space::Workgroup
                 ? "a barrier here would order them"
                 : "a barrier here that orders buffers would order them, but "
                   "only within one workgroup"));
  return notes;
}

bool Race::run(bool isQuiet) {
  auto check = [&](Scenario &scenario) { return test(scenario); };
  Suspicion suspicion = {{&earlier, &later}, check};
  if (!trace.isWholeWorkgroup() ||
      !areKnown(first.first, second.first, suspicion.needsAllSizes) ||
      ordering.mayUseAtomics(later, conflict.axis.has_value()))
    return false;
  suspicion.goals = {trace.algebra.subtract(first.first, second.first)};
  if (conflict.axis) {
    suspicion.leastGroups[*conflict.axis] = 2;
    suspicion.goals.push_back(trace.getGroup(*conflict.axis));
  }
  std::optional<Witness> witness = inquiry.findWitness(later.node, suspicion);
  // In some of its modes a kernel may be meant for one workgroup.
  if (witness && conflict.axis && !trace.dispatch.groups[*conflict.axis] &&
      witness->scenario.needsMode() && !isQuiet)
    return false;
  if (!witness || isQuiet || !inquiry.requireValues())
    return witness.has_value();
  witness->isCertain &=
      !inquiry.growsWithHost(earlier) && !inquiry.growsWithHost(later);

  Scenario early =
      neighbour && isNeighbourEarlier ? *neighbour : witness->scenario;
  Scenario late =
      neighbour && !isNeighbourEarlier ? *neighbour : witness->scenario;
  Scenario earlyCopy = early, lateCopy = late;
  StringRef excuse = findExcuse(earlyCopy, lateCopy);
  Pair pair = pairs.front();
  bool namesGroups = conflict.axis.has_value();
  std::string message =
      formatInvocation(late, pair.second, namesGroups) +
      (trace.getAccess(later).writes() ? " writes " : " reads ") +
      (lookup == &later
           ? formatElement(early, earlier, pair.first)
           : formatElement(late, later, pair.second, pair.offset)) +
      " while " + formatInvocation(early, pair.first, namesGroups) +
      " may still be " +
      (trace.getAccess(earlier).writes() ? "writing" : "reading") + " it";
  if (llvm::any_of(std::array{&earlier, &later}, [&](const Event *event) {
        const Access &access = trace.getAccess(*event);
        return getStretch(trace, *event).bytes >
               int64_t(access.parts) * access.partBytes;
      }))
    message += ", since a write to a component may touch the whole vector";
  inquiry.report({later.node, message, conflict.property, makeNotes(), excuse,
                  inquiry.defaults.ofExecution(earlier.node) |
                      inquiry.defaults.ofWorkgroupSize()},
                 *witness);
  return true;
}

bool engine::reportRace(Inquiry &inquiry, Ordering &ordering,
                        const Conflict &conflict, bool isQuiet) {
  return Race(inquiry, ordering, conflict).run(isQuiet);
}

//===- Conflicts.cpp - The accesses that each barrier orders --------------===//
//
// From each access the trace is walked backwards, and the barriers on the way
// are collected. The walk ends once they include all those of a known pair,
// since whatever orders that pair then orders every earlier access too.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Engine/Conflicts.h"
#include "Engine/Budgets.h"
#include "Engine/Prove/Overlap.h"
#include "Parting.h"
#include "Study.h"

#include <list>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

namespace {
/// A growing set of barriers, which knows whether it includes a known set.
class PassedBarriers {
public:
  /// Makes `barriers` a known set.
  void addKnown(ArrayRef<NodeId> barriers);
  void add(NodeId barrier);
  /// Keeps the first `count` that were added.
  void truncate(size_t count);
  bool includesKnown() const { return included != 0; }
  ArrayRef<NodeId> get() const { return passed.getArrayRef(); }

private:
  llvm::SetVector<NodeId> passed;
  DenseMap<NodeId, SmallVector<unsigned, 2>> setsWith;
  /// For each known set, how many of its barriers have not been passed.
  std::vector<unsigned> missing;
  unsigned included = 0;
};

/// The reads or the writes of one object so far, newest first. An access hides
/// an earlier one of the same memory by the same invocations.
class RecentAccesses {
public:
  void add(Trace &trace, const Event &event);
  std::list<const Event *> events;

private:
  DenseMap<std::tuple<const Sum *, const Shape *, int64_t, const Shape *,
                      const Fact *, int64_t, NodeId>,
           std::list<const Event *>::iterator>
      positions;
};

class ConflictSearch {
public:
  ConflictSearch(Survey &survey, const Dispatch &dispatch,
                 ArrayRef<NodeId> present, ArrayRef<NodeId> proposed)
      : study(survey, dispatch, Detail::Slice, survey.slice.getCore(),
              /*mayLimit=*/true),
        trace(*study.trace), present(llvm::from_range, present),
        proposed(llvm::from_range, proposed) {}
  Conflicts run() &&;

private:
  using Kind = ConflictingPair::Kind;

  void findBarriers();
  void walkBack(const Event &later, const RecentAccesses &accesses);
  std::optional<Kind> classify(const Event &earlier, const Event &later,
                               bool onlyRaces);
  bool mayMeet(const Event &earlier, const Event &later, bool mayLimit);
  bool mayAlias(ObjectId one, ObjectId other);

  Study study;
  Trace &trace;
  llvm::DenseSet<NodeId> present, proposed;
  /// The runs of the barriers that all reach, for buffers and for the rest.
  std::array<std::vector<const Event *>, 2> barriers;
  PassedBarriers passed;
  DenseMap<std::pair<ObjectId, ObjectId>, bool> aliases;
  /// Whether two sets of lanes meet, by their shapes, distance and sizes.
  DenseMap<std::tuple<const Shape *, const Shape *, const Shape *,
                      const Shape *, int64_t, int64_t, int64_t, unsigned>,
           bool>
      meetings;
  Conflicts found;
};
} // namespace

void PassedBarriers::addKnown(ArrayRef<NodeId> barriers) {
  for (NodeId barrier : barriers)
    setsWith[barrier].push_back(missing.size());
  missing.push_back(llvm::count_if(
      barriers, [&](NodeId barrier) { return !passed.contains(barrier); }));
  included += missing.back() == 0;
}

void PassedBarriers::add(NodeId barrier) {
  if (passed.insert(barrier))
    for (unsigned set : setsWith[barrier])
      included += --missing[set] == 0;
}

void PassedBarriers::truncate(size_t count) {
  while (passed.size() > count)
    for (unsigned set : setsWith[passed.pop_back_val()])
      included -= missing[set]++ == 0;
}

void RecentAccesses::add(Trace &trace, const Event &event) {
  const Access &access = trace.getAccess(event);
  auto [first, bytes] = getStretch(trace, event);
  bool isPlain = !access.isAtomic() && !access.isCooperative();
  events.push_front(&event);
  auto [entry, isNew] = positions.try_emplace(
      {first.sum, first.rest.shape, first.rest.offset, event.guard.mask.shape,
       event.guard.facts, bytes, isPlain ? noNode : event.node},
      events.begin());
  if (!isNew)
    events.erase(std::exchange(entry->second, events.begin()));
}

/// For each byte at which the first accesses to `object` start, which of the
/// first two workgroups along each axis surely use it and which write it.
static DenseMap<int64_t, std::pair<uint8_t, uint8_t>>
findFirstBytes(Trace &trace, ObjectId object) {
  unsigned axes = 0, left = budget::manyAccesses;
  for (auto [axis, count] : llvm::enumerate(trace.dispatch.groups))
    axes |= unsigned(count ? *count > 1 : trace.survey.readsGroup(axis))
            << axis;
  DenseMap<int64_t, std::pair<uint8_t, uint8_t>> bytesUsed;
  for (const Event &event : trace.getEvents(Event::Kind::Access)) {
    const Access &access = trace.getAccess(event);
    if (access.object != object || access.isAtomic() || event.guard.facts ||
        llvm::any_of(event.value.getTerms(), [](const Term &term) {
          return term.symbol->kind != Symbol::Kind::Group;
        }))
      continue;
    for (unsigned group = 0; group != 8; ++group) {
      for (unsigned lane = 0; lane != trace.algebra.lanes.size(); ++lane) {
        if ((group & ~axes) != 0 || !event.guard.mask[lane])
          continue;
        int64_t byte = event.value.rest[lane];
        for (const Term &term : event.value.getTerms())
          byte += term.factor[lane] * (group >> term.symbol->datum & 1);
        auto &[users, writers] = bytesUsed[byte];
        users |= 1U << group;
        writers |= unsigned(access.writes()) << group;
      }
    }
    if (--left == 0)
      break;
  }
  return bytesUsed;
}

/// Two buffers are known to be apart if workgroups would race with both bound
/// to the same memory, since no barrier could then make that right.
bool ConflictSearch::mayAlias(ObjectId one, ObjectId other) {
  if (!trace.program.objects[one].mayAlias ||
      !trace.program.objects[other].mayAlias)
    return false;
  auto [entry, isNew] = aliases.try_emplace(std::minmax(one, other), true);
  if (!isNew)
    return entry->second;
  auto race = [](uint8_t writers, uint8_t users) {
    return writers != 0 && users != 0 &&
           llvm::popcount<uint8_t>(writers | users) > 1;
  };
  auto first = findFirstBytes(trace, one);
  for (auto [byte, groups] : findFirstBytes(trace, other)) {
    ++trace.steps;
    auto [users, writers] = first.lookup(byte);
    if (race(writers, groups.first) || race(groups.second, users))
      return entry->second = false;
  }
  return true;
}

bool ConflictSearch::mayMeet(const Event &earlier, const Event &later,
                             bool mayLimit) {
  const Access &one = trace.getAccess(earlier), &other = trace.getAccess(later);
  unsigned actorSize = one.isCooperative() != other.isCooperative() ? 0
                       : one.isCooperative() ? trace.getSubgroupSize()
                                             : 1;
  Stretch first = getStretch(trace, earlier), second = getStretch(trace, later);
  // The iterations of an unrolled loop mostly differ only in a common offset.
  if (first.first.sum == second.first.sum &&
      Expr(first.first.sum, 0).isUniform()) {
    auto [entry, isNew] = meetings.try_emplace(
        {first.first.rest.shape, second.first.rest.shape,
         earlier.guard.mask.shape, later.guard.mask.shape,
         first.first.rest.offset - second.first.rest.offset, first.bytes,
         second.bytes, actorSize});
    if (isNew)
      entry->second =
          Overlap(trace, earlier, first, later, second, Level::Workgroup)
              .mayMeet(actorSize);
    if (!entry->second)
      return false;
  }
  return Overlap(trace, earlier, later, Level::Workgroup,
                 mayLimit ? Overlap::Asking::Limits : Overlap::Asking::Nothing)
      .mayMeet(actorSize);
}

/// Whether the order of two atomic operations on one element cannot show.
static bool commute(const Program &program, NodeId left, NodeId right) {
  Opcode combiner = program.getAccess(program[left]).combiner;
  return combiner != Opcode::Opaque &&
         llvm::all_of(std::array{left, right}, [&](NodeId node) {
           const Access &access = program.getAccess(program[node]);
           return access.kind == Access::Kind::AtomicUpdate &&
                  access.combiner == combiner &&
                  program[node + 1].opcode != Opcode::Part;
         });
}

std::optional<ConflictingPair::Kind>
ConflictSearch::classify(const Event &earlier, const Event &later,
                         bool onlyRaces) {
  const Access &one = trace.getAccess(earlier), &other = trace.getAccess(later);
  bool areAtomic = one.isAtomic() && other.isAtomic() &&
                   one.partBytes == other.partBytes &&
                   std::min(one.scope, other.scope) >= Scope::Workgroup;
  if (onlyRaces && (areAtomic || one.object != other.object))
    return std::nullopt;
  if (excludeEachOther(trace, earlier, later, Level::Workgroup))
    return std::nullopt;

  if (one.object != other.object) {
    // An atomic flag may publish another buffer, to whoever reads both.
    if (one.isAtomic() || other.isAtomic())
      return Kind::Atomics;
    if (mayAlias(one.object, other.object))
      return Kind::Alias;
    return std::nullopt;
  }
  if (areAtomic && commute(trace.program, earlier.node, later.node))
    return std::nullopt;
  const ObjectBounds &bounds = study.getBounds(one.object);
  if (!bounds.isPlain &&
      mayMeetByWrapping(trace, earlier, later, Level::Workgroup))
    return areAtomic ? Kind::Atomics : Kind::Race;
  if (mayMeet(earlier, later, /*mayLimit=*/false)) {
    if (areAtomic)
      return Kind::Atomics;
    // The host cannot see workgroup memory, so there a barrier is better than
    // a condition.
    if (trace.getObject(later).space == Space::Workgroup ||
        (mayMeet(earlier, later, /*mayLimit=*/true) &&
         !findLimitsForHalves(trace, earlier, later)))
      return Kind::Race;
  } else if (bounds.holdAt(earlier.node) && bounds.holdAt(later.node)) {
    return std::nullopt;
  }
  return onlyRaces ? std::nullopt : std::optional(Kind::Condition);
}

void ConflictSearch::walkBack(const Event &later,
                              const RecentAccesses &accesses) {
  ArrayRef<const Event *> all =
      barriers[trace.getObject(later).space == Space::Buffer];
  const auto *next = llvm::lower_bound(all, &later);
  // These have run only if the earlier access shows that they have.
  SmallVector<const Event *> unsure;
  passed.truncate(0);
  for (const Event *earlier : accesses.events) {
    for (; next != all.begin() && next[-1] > earlier && !passed.includesKnown();
         --next, ++trace.steps) {
      if (trace.guards.implies(later.guard, next[-1]->guard.facts))
        passed.add(next[-1]->node);
      else
        unsure.push_back(next[-1]);
    }
    if (passed.includesKnown())
      return;
    size_t sure = passed.get().size();
    trace.steps += 1 + unsure.size();
    for (const Event *barrier : unsure)
      if (trace.guards.implies(earlier->guard, barrier->guard.facts))
        passed.add(barrier->node);

    std::optional<Kind> kind;
    if (!passed.get().empty() && !passed.includesKnown())
      kind = classify(*earlier, later,
                      llvm::none_of(passed.get(), [&](NodeId barrier) {
                        return present.contains(barrier);
                      }));
    if (kind) {
      found.pairs.push_back({*kind, earlier->node, later.node, passed.get()});
      llvm::sort(found.pairs.back().barriers);
      passed.addKnown(found.pairs.back().barriers);
    }
    passed.truncate(sure);
  }
}

/// A barrier that stays is a known set of its own, since it always orders.
void ConflictSearch::findBarriers() {
  llvm::SetVector<NodeId> divergent, fixed;
  for (const Event &event : trace.events)
    if (event.kind == Event::Kind::Barrier && !isReachedByAll(trace, event))
      divergent.insert(event.node);
  for (const Event &event : trace.events) {
    if (event.kind != Event::Kind::Barrier || divergent.contains(event.node))
      continue;
    const program::Barrier &barrier =
        trace.program.barriers[trace.program[event.node].datum];
    if (std::min(barrier.waitsFor, barrier.visibleTo) < Scope::Workgroup ||
        barrier.half != program::Barrier::Half::Both || !barrier.releases ||
        !barrier.acquires)
      continue;
    if (barrier.orders.workgroup)
      barriers[0].push_back(&event);
    if (barrier.orders.buffers)
      barriers[1].push_back(&event);
    if (!present.contains(event.node) && !proposed.contains(event.node) &&
        fixed.insert(event.node))
      passed.addKnown(event.node);
  }
  found.divergent.assign(divergent.begin(), divergent.end());
}

Conflicts ConflictSearch::run() && {
  const Program &program = trace.program;
  found.isComplete = trace.isComplete && trace.hasAllEchoes &&
                     trace.isWholeWorkgroup() && program.unread.empty() &&
                     !isTimed(program);
  if (!found.isComplete)
    return std::move(found);
  findBarriers();

  size_t lastWork = trace.getWork() + budget::conflicts;
  std::vector<RecentAccesses> reads(program.objects.size());
  std::vector<RecentAccesses> writes(program.objects.size());
  SmallVector<ObjectId> buffers;
  for (auto [id, object] : llvm::enumerate(program.objects))
    if (object.space == Space::Buffer)
      buffers.push_back(id);
  for (const Event &later : trace.events) {
    if (later.kind != Event::Kind::Access || !found.isComplete)
      continue;
    const Access &access = trace.getAccess(later);
    Space space = program.objects[access.object].space;
    if (space != Space::Workgroup && space != Space::Buffer)
      continue;
    for (ObjectId object : space == Space::Buffer && !present.empty()
                               ? ArrayRef<ObjectId>(buffers)
                               : ArrayRef<ObjectId>(access.object)) {
      walkBack(later, writes[object]);
      if (access.writes())
        walkBack(later, reads[object]);
    }
    (access.writes() ? writes : reads)[access.object].add(trace, later);
    found.isComplete = trace.getWork() <= lastWork;
  }
  found.dependsOnSubgroupSize = trace.dependsOnSubgroupSize;
  return std::move(found);
}

Conflicts engine::findConflicts(const Program &program,
                                const Dispatch &dispatch,
                                ArrayRef<NodeId> present,
                                ArrayRef<NodeId> proposed) {
  Survey survey(program);
  return ConflictSearch(survey, dispatch, present, proposed).run();
}

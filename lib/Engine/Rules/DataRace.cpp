//===- DataRace.cpp - Accesses that nothing orders ------------------------===//
//
// Two accesses race if they overlap, one writes, they are not both atomic, and
// no barrier orders them (Vulkan, "Data Race").
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Prove/Distances.h"
#include "Engine/Prove/Overlap.h"
#include "Engine/Prove/Separation.h"
#include "RaceWitness.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

/// A question to `Distances` that no size of an actor stands for.
static constexpr unsigned acrossGroups = UINT16_MAX;

namespace {
/// The accesses to one space.
class RaceCheck {
public:
  RaceCheck(Inquiry &inquiry, Space space)
      : inquiry(inquiry), trace(inquiry.trace), space(space),
        goal{getRaceProperty(space)}, ordering(trace, space), distances(trace) {
  }
  /// Each object has its events in `accesses`.
  void run(ArrayRef<SmallVector<const Event *, 0>> accesses);

private:
  void checkObject(ArrayRef<const Event *> accesses);
  void comparePairs(ArrayRef<const Event *> accesses);
  bool mayCompare(const Event &left, const Event &right, Level shared);
  bool adopt(const std::optional<Separation> &separation);
  bool mayConflict(const Event &left, const Event &right, Level shared);
  unsigned getActorSize(const Event &earlier, const Event &later, Scope order);
  void checkWithinGroup(const Event &earlier, const Event &later);
  void checkAcrossGroups(const Event &earlier, const Event &later);
  unsigned findOpenAxes(const Event &earlier, const Event &later);
  bool mayMeet(const Conflict &conflict);
  bool mayMeetInAnyPhase(const Conflict &conflict);
  bool keepInHalves(const Event &left, const Event &right);
  void addLimits(const Overlap &overlap);
  void addGap(const Conflict &conflict);

  Inquiry &inquiry;
  Trace &trace;
  Space space;
  /// It names the object in hand.
  Goal goal;
  Ordering ordering;
  Distances distances;
  /// The axes along which the host may be held to one workgroup, as a mask.
  unsigned ignored = 0;
  /// The proof has failed for this object, so only a witness is of interest.
  bool hasFailed = false;
  /// All accesses of one workgroup are known to be apart.
  bool isApartInGroup = false;
  /// What the proof for this object has used.
  bool usesBarriers = false;
  llvm::DenseSet<NodeId> comparedNodes;
  /// The work of the trace at which the check of this object ends.
  size_t lastWork = 0;
  /// For each pair of nodes, how often it could not be kept apart.
  DenseMap<std::tuple<NodeId, NodeId, Level>, unsigned> failures;
  /// Whether two sets of lanes meet, by their shapes, distance and sizes.
  DenseMap<std::tuple<const Shape *, const Shape *, const Shape *,
                      const Shape *, int64_t, int64_t>,
           bool>
      meetings;
};

} // namespace

bool RaceCheck::mayConflict(const Event &left, const Event &right,
                            Level shared) {
  const Access &one = trace.getAccess(left), &other = trace.getAccess(right);
  Scope needed = shared == Level::Dispatch ? Scope::Device : Scope::Workgroup;
  ++trace.steps;
  if ((one.isAtomic() && other.isAtomic() && one.partBytes == other.partBytes &&
       std::min(one.scope, other.scope) >= needed) ||
      failures.lookup({left.node, right.node, shared}) ==
          budget::failuresOfPair)
    return false;
  if (hasFailed &&
      (!inquiry.maySearch(right.node) || inquiry.isSettled(right) ||
       !mayHaveWitness(trace, left, right, shared)))
    return false;
  return !excludeEachOther(trace, left, right, shared);
}

unsigned RaceCheck::getActorSize(const Event &earlier, const Event &later,
                                 Scope order) {
  const Access &one = trace.getAccess(earlier), &other = trace.getAccess(later);
  bool isElected =
      earlier.guard.dependsOn(FromSubgroup) &&
      llvm::any_of(
          getConditions(getCommonFacts(earlier.guard.facts, later.guard.facts)),
          [](Expr fact) {
            return fact.getSymbol() &&
                   fact.getSymbol()->kind == Symbol::Kind::Elected;
          });
  // The lines of a matrix are evenly spaced, so the first two speak for all.
  auto isAccess = [](const Event &event) {
    return event.kind == Event::Kind::Access;
  };
  if (one.mayShareStore(other) && std::none_of(&earlier + 1, &later, isAccess))
    return 0;
  if (std::min(one.madeBy, other.madeBy) == Scope::Workgroup)
    return trace.algebra.lanes.size();
  if (std::max(one.madeBy, other.madeBy) == Scope::Workgroup)
    return 0;
  if (order == Scope::Subgroup || isElected ||
      (one.isCooperative() && other.isCooperative()) ||
      (one.isAtomic() && other.isAtomic() &&
       std::min(one.scope, other.scope) == Scope::Subgroup) ||
      excludeEachOtherInSubgroup(trace, earlier, later))
    return trace.getSubgroupSize();
  return one.isCooperative() || other.isCooperative() ? 0 : 1;
}

void RaceCheck::addLimits(const Overlap &overlap) {
  for (const auto &[event, limits] : overlap.limits)
    inquiry.addLimits(goal, *event, limits);
}

void RaceCheck::addGap(const Conflict &conflict) {
  if (std::exchange(hasFailed, true))
    return;
  lastWork = std::min(lastWork, trace.getWork() + budget::racesAfterFailure);
  inquiry.addGap(goal, conflict.later.node,
                 explainConflict(inquiry, ordering, conflict));
}

/// Whether the two addresses can be compared as the polynomials that they are.
bool RaceCheck::mayCompare(const Event &left, const Event &right,
                           Level shared) {
  comparedNodes.insert_range(std::array{left.node, right.node});
  return inquiry.study.getBounds(goal.object).isPlain ||
         !mayMeetByWrapping(trace, left, right, shared);
}

bool RaceCheck::mayMeet(const Conflict &conflict) {
  const Event &left = conflict.earlier, &right = conflict.later;
  if (!mayCompare(left, right, Level::Workgroup))
    return true;
  if (!trace.isWholeWorkgroup())
    return Overlap(trace, left, right, Level::Workgroup).mayMeet(0);
  Stretch first = getStretch(trace, left), second = getStretch(trace, right);
  if (first.first.sum == second.first.sum &&
      Expr(first.first.sum, 0).isUniform()) {
    LaneTable &lanes = trace.algebra.lanes;
    Range one = lanes.getRange(first.first.rest, left.guard.mask);
    Range other = lanes.getRange(second.first.rest, right.guard.mask);
    if (one.high + first.bytes <= other.low ||
        other.high + second.bytes <= one.low)
      return false;
    std::tuple key(first.first.rest.shape, second.first.rest.shape,
                   left.guard.mask.shape, right.guard.mask.shape,
                   first.first.rest.offset - second.first.rest.offset,
                   first.bytes << 36 | second.bytes << 12 | conflict.actorSize);
    if (auto known = meetings.find(key);
        known != meetings.end() && !known->second)
      return false;

    Event plainLeft = left, plainRight = right;
    plainLeft.guard.facts = plainRight.guard.facts = nullptr;
    bool meets = Overlap(trace, plainLeft, plainRight, Level::Workgroup)
                     .mayMeet(conflict.actorSize);
    meetings[key] = meets;
    if (!meets)
      return false;
  }
  auto areApart = [&](Level shared, Overlap::Asking asking) {
    if (shared == Level::Dispatch &&
        !(isResource(space) && mayCompare(left, right, shared)))
      return false;
    Overlap overlap(trace, left, right, shared, asking);
    if (overlap.mayMeet(conflict.actorSize))
      return false;
    addLimits(overlap);
    return true;
  };
  // What the two share may be just what the tests of a tile speak of. Nothing
  // cancels if they are taken to be of any workgroups, and the limits are then
  // those that keep workgroups apart too.
  return !distances.check(left, right, conflict.actorSize, [&] {
    bool areSeparate = policy::areSeparateRegions(left, right);
    return areApart(Level::Workgroup, Overlap::Asking::Nothing) ||
           (areSeparate && keepInHalves(left, right)) ||
           areApart(Level::Dispatch, Overlap::Asking::Limits) ||
           areApart(Level::Workgroup, Overlap::Asking::Limits) ||
           areApart(Level::Dispatch, Overlap::Asking::Strides) ||
           (!areSeparate && keepInHalves(left, right));
  });
}

/// The same, among the lanes that no counting barrier orders.
bool RaceCheck::mayMeetInAnyPhase(const Conflict &conflict) {
  Phases &phases = inquiry.study.getPhases();
  if (!phases.areKnown() || &conflict.earlier == &conflict.later)
    return mayMeet(conflict);
  usesBarriers = true;
  Event earlier = conflict.earlier, later = conflict.later;
  return llvm::any_of(phases.getUnordered(conflict.earlier, conflict.later),
                      [&](std::pair<Mask, Mask> lanes) {
                        std::tie(earlier.guard.mask, later.guard.mask) = lanes;
                        return mayMeet(
                            {earlier, later, goal, conflict.actorSize});
                      });
}

/// Asks the host to keep one access wholly below the other, if it can.
bool RaceCheck::keepInHalves(const Event &left, const Event &right) {
  std::optional<Limits> limits = findLimitsForHalves(trace, left, right);
  if (limits)
    inquiry.addLimits(
        goal,
        {left.kind,
         right.node,
         {1, getCommonFacts(left.guard.facts, right.guard.facts)}},
        *limits);
  return limits.has_value();
}

void RaceCheck::checkWithinGroup(const Event &earlier, const Event &later) {
  if (isApartInGroup || !mayConflict(earlier, later, Level::Workgroup))
    return;
  const Event *end = ordering.getEnd(earlier, later);
  Handover handover =
      end ? ordering.getHandover(earlier, *end, later) : Handover(space);
  usesBarriers |= handover.scope == Scope::Workgroup;
  Conflict conflict = {earlier, later, goal};
  const Access &one = trace.getAccess(earlier), &other = trace.getAccess(later);
  if (one.isPrivate || other.isPrivate)
    conflict.weakness = Witness::Excuse::Private;
  else if (one.writes() &&
           (!(one.isCoherent || handover.makesAvailable) ||
            !(other.isCoherent || handover.makesVisible || !other.reads())))
    conflict.weakness = Witness::Excuse::NotCoherent;
  if (handover.scope == Scope::Workgroup &&
      conflict.weakness == Witness::Excuse::None)
    return;
  if (handover.scope == Scope::Workgroup)
    conflict.weakOrder = handover.release;
  conflict.actorSize = getActorSize(earlier, later,
                                    conflict.weakness == Witness::Excuse::None
                                        ? handover.scope
                                        : Scope::Invocation);
  // An access that is still in flight may meet its own invocation's next.
  if (!end && &earlier != &later)
    conflict.actorSize = 0;
  if (!mayMeetInAnyPhase(conflict))
    return;
  ++failures[{earlier.node, later.node, Level::Workgroup}];
  conflict.isTimed = &earlier != &later &&
                     (end != &earlier || inquiry.survey.hasCountingBarriers);
  if (conflict.isTimed || inquiry.isSettled(later) ||
      !(reportRace(inquiry, ordering, conflict) ||
        reportCrowding(inquiry, conflict)))
    addGap(conflict);
}

/// The axes along which there may be several workgroups, as a mask.
static unsigned getSharedAxes(Trace &trace) {
  unsigned axes = 0;
  for (unsigned axis = 0; axis != 3; ++axis)
    axes |= unsigned(trace.getGroup(axis) != 0) << axis;
  return axes;
}

/// Whether `event` is the same in all workgroups that differ only in `group`.
static bool ignores(const Event &event, const Symbol &group) {
  SmallVector<Expr> inputs = getConditions(event.guard.facts);
  inputs.push_back(event.value);
  return llvm::none_of(inputs, [&](Expr input) {
    return input.dependsOn(FromLocal | FromAtomic | FromSubgroup) ||
           mentions(input, group);
  });
}

/// The axes, as a mask, along which two workgroups may meet in these accesses.
/// It adds limits for the host if that leaves only axes that are ignored.
unsigned RaceCheck::findOpenAxes(const Event &earlier, const Event &later) {
  unsigned open = Overlap(trace, earlier, later, Level::Dispatch).getOpenAxes();
  if ((open & ~ignored) == 0)
    return open;
  bool areSeparate = policy::areSeparateRegions(earlier, later);
  if (areSeparate && keepInHalves(earlier, later))
    return 0;
  for (auto asking : {Overlap::Asking::Limits, Overlap::Asking::Strides,
                      Overlap::Asking::Eagerly}) {
    Overlap limited(trace, earlier, later, Level::Dispatch, asking);
    if (unsigned left = limited.getOpenAxes(); (left & ~ignored) == 0) {
      addLimits(limited);
      return left;
    }
    if (asking == Overlap::Asking::Limits && !areSeparate &&
        keepInHalves(earlier, later))
      return 0;
  }
  return open;
}

void RaceCheck::checkAcrossGroups(const Event &earlier, const Event &later) {
  if (earlier.isEcho() || later.isEcho() ||
      !mayConflict(earlier, later, Level::Dispatch))
    return;
  unsigned open = getSharedAxes(trace);
  if (mayCompare(earlier, later, Level::Dispatch)) {
    // A pair that is known leaves only axes whose limits are listed already.
    open = 0;
    distances.check(earlier, later, acrossGroups, [&] {
      open = findOpenAxes(earlier, later);
      return (open & ~ignored) == 0;
    });
  }
  for (unsigned axis = 0; axis != 3; ++axis) {
    if ((open & 1U << axis) == 0)
      continue;
    Limits oneGroup = {{trace.getGroupCount(axis).plus(-1)}};
    if ((ignored & 1U << axis) != 0) {
      inquiry.addLimits(goal, later, oneGroup);
      continue;
    }
    bool mayBeAlone = policy::mayBeAlone(
        trace, axis, trace.getAccess(later).writes() ? later : earlier);
    // Workgroups that nothing tells apart meet without a doubt.
    const Symbol &group = *trace.getGroup(axis).getSymbol();
    bool areAlike = ignores(earlier, group) && ignores(later, group);
    Conflict conflict = {earlier, later, goal, 0, axis};
    bool isRace = (mayBeAlone && areAlike) ||
                  (!inquiry.isSettled(later) &&
                   reportRace(inquiry, ordering, conflict, mayBeAlone));
    if (isRace && mayBeAlone) {
      inquiry.addLimits(goal, later, oneGroup);
      ignored |= 1U << axis;
      continue;
    }
    // A kernel may be meant for one workgroup in some of its modes.
    if (const Event &inMode = policy::isInMode(later) ? later : earlier;
        !isRace && !trace.dispatch.groups[axis] && policy::isInMode(inMode) &&
        ignores(inMode, group)) {
      inquiry.addLimits(goal, inMode, oneGroup);
      continue;
    }
    if (!isRace)
      addGap(conflict);
    unsigned &count = failures[{earlier.node, later.node, Level::Dispatch}];
    count = std::min(count + 1, budget::failuresOfPair);
  }
}

/// Takes on what `separation` needs, and returns whether the kernel ignores the
/// axes along which it leaves workgroups free to meet.
bool RaceCheck::adopt(const std::optional<Separation> &separation) {
  if (!separation || (separation->openAxes & ~ignored) != 0 ||
      !inquiry.study.getBounds(goal.object).isPlain)
    return false;
  for (unsigned axis = 0; axis != 3; ++axis)
    if ((separation->openAxes & 1U << axis) != 0)
      inquiry.addLimits(goal, separation->all,
                        {{trace.getGroupCount(axis).plus(-1)}});
  inquiry.addLimits(goal, separation->all, separation->limits);
  comparedNodes.insert_range(inquiry.survey.getAccesses(goal.object));
  return true;
}

void RaceCheck::comparePairs(ArrayRef<const Event *> accesses) {
  bool crossesGroups = isResource(space) && getSharedAxes(trace) != 0 &&
                       (accesses.size() < budget::manyAccesses ||
                        !adopt(separateGroups(trace, accesses)));
  bool areCoherent = true, isAnyPrivate = false, usesAsyncProxy = false;
  for (const Event *event : accesses) {
    areCoherent &= trace.getAccess(*event).isCoherent;
    isAnyPrivate |= trace.getAccess(*event).isPrivate;
    usesAsyncProxy |= trace.getAccess(*event).usesAsyncProxy;
  }
  // A barrier alone does not order those that linger.
  SmallVector<const Event *> all, writes, lingering;
  // An unrolled loop may touch the same bytes in each iteration.
  DenseMap<
      std::tuple<NodeId, const Sum *, const Shape *, int64_t, const Shape *>,
      const Event *>
      twins;
  auto getIndices = [&](const Event &event) {
    return event.operands.take_front(3 * trace.getAccess(event).indices.size());
  };
  for (const Event *later : accesses) {
    const Event *twin = std::exchange(
        twins[{later->node, later->value.sum, later->value.rest.shape,
               later->value.rest.offset, later->guard.mask.shape}],
        later);
    bool isNew = !twin || twin->isEcho() ||
                 getIndices(*twin) != getIndices(*later) ||
                 getCommonFacts(twin->guard.facts, later->guard.facts) !=
                     twin->guard.facts;
    bool isWrite = trace.getAccess(*later).writes();
    all.push_back(later);
    if (isWrite)
      writes.push_back(later);
    const Event *horizon = isAnyPrivate
                               ? accesses.front()
                               : ordering.getHorizon(*later, areCoherent);
    usesBarriers |= horizon > accesses.front();
    for (const Event *earlier : llvm::reverse(isWrite ? all : writes)) {
      if (inquiry.lacksValues ||
          (earlier < horizon && !(crossesGroups && isNew)))
        break;
      if (earlier >= horizon)
        checkWithinGroup(*earlier, *later);
      if (crossesGroups && isNew)
        checkAcrossGroups(*earlier, *later);
    }
    for (const Event *earlier : lingering) {
      if (earlier >= horizon)
        break;
      if (!isWrite && !trace.getAccess(*earlier).writes())
        continue;
      if (const Event *end = ordering.getEnd(*earlier, *later);
          !end || end >= horizon)
        checkWithinGroup(*earlier, *later);
    }
    if (trace.getAccess(*later).isAsynchronous() || (usesAsyncProxy && isWrite))
      lingering.push_back(later);
    // Whatever races with the older of two equal accesses races with the newer,
    // unless a counting barrier puts it between the two.
    if (!isNew && twin->guard == later->guard && !later->isEcho() &&
        !inquiry.survey.hasCountingBarriers)
      for (auto *events : {&all, &writes, &lingering})
        llvm::erase(*events, twin);
    if (trace.getWork() <= lastWork)
      continue;
    if (!hasFailed)
      inquiry.addGap(goal, later->node, {Gap::Reason::TooManyPairs});
    return inquiry.noteSpentBudget();
  }
}

void RaceCheck::checkObject(ArrayRef<const Event *> accesses) {
  NodeId first = accesses.front()->node;
  // The work for bounds is not that for races.
  inquiry.study.getBounds(goal.object);
  hasFailed = usesBarriers = isApartInGroup = false;
  comparedNodes.clear();
  distances.clear();
  for (const Event *access : accesses)
    if (const Symbol *group = policy::findLoneAxis(trace, *access))
      ignored |= 1U << group->datum;
  lastWork = trace.getWork() + (inquiry.isLost({goal.property})
                                    ? budget::racesAfterFailure
                                : isResource(space) ? budget::bufferRaces
                                                    : budget::workgroupRaces);
  std::optional<Separation> tiles;
  if (accesses.size() >= budget::tileAccesses && space == Space::Buffer)
    tiles = separateTiles(trace, accesses);
  if (!adopt(tiles)) {
    // Workgroups may meet although the invocations of each do not.
    if (tiles && accesses.size() >= budget::manyAccesses)
      isApartInGroup = adopt(Separation{tiles->all, 0, tiles->limits});
    comparePairs(accesses);
  }
  if (!trace.hasAllEchoes)
    inquiry.addGap(goal, first, {Gap::Reason::TooManyPairs});
  inquiry.restOnWorkgroupSize(goal, first);
  inquiry.restOnEach(goal, Opcode::Barrier);
  inquiry.restOnEach(goal, Opcode::Sync);
  if (!comparedNodes.empty() && !inquiry.isLost(goal))
    inquiry.leanOnBounds(goal, goal.object, first, &comparedNodes);
  if (usesBarriers)
    inquiry.leanOn(goal, {Property::Barriers}, first);
}

void RaceCheck::run(ArrayRef<SmallVector<const Event *, 0>> accesses) {
  for (unsigned axis = 0; axis != 3; ++axis)
    if (!trace.dispatch.groups[axis] && !inquiry.survey.readsGroup(axis) &&
        !(axis == 0 && policy::drawsPlaces(trace)))
      ignored |= 1U << axis;
  for (auto [id, events] : llvm::enumerate(accesses)) {
    goal.object = id;
    if (trace.program.objects[id].space != space ||
        !inquiry.survey.mayChange(id))
      continue;
    for (NodeId node : inquiry.survey.getAccesses(id))
      inquiry.restOn(goal, node, /*usesReads=*/inquiry.survey.isWritten(id));
    if (findWrite(trace, events))
      checkObject(events);
  }
}

void engine::findDataRace(Inquiry &inquiry) {
  Trace &trace = inquiry.trace;
  std::vector<SmallVector<const Event *, 0>> accesses(trace.histories.size());
  for (const Event &event : trace.events)
    if (event.kind == Event::Kind::Access &&
        trace.getObject(event).space != Space::Constant)
      accesses[trace.getAccess(event).object].push_back(&event);
  for (Space space : {Space::Workgroup, Space::Buffer, Space::Image})
    if (inquiry.examine(getRaceProperty(space)))
      RaceCheck(inquiry, space).run(accesses);
  if (inquiry.wants(Property::BufferRaces))
    keepBuffersApart(inquiry, accesses);
}

//===- DataRace.cpp - Accesses that nothing orders ------------------------===//
//
// Two accesses race if they overlap, one writes, they are not both atomic, and
// no barrier orders them (Vulkan, "Data Race").
//
//===----------------------------------------------------------------------===//

#include "Engine/Prove/Overlap.h"
#include "RaceWitness.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

namespace {

/// The accesses to one space.
class RaceCheck {
public:
  RaceCheck(Inquiry &inquiry, Space space)
      : inquiry(inquiry), trace(inquiry.trace), space(space),
        property(space == Space::Buffer ? Property::BufferRaces
                                        : Property::WorkgroupRaces),
        ordering(trace, space) {}
  void run();

private:
  void checkObject(ArrayRef<const Event *> accesses);
  bool areGroupsApart(ArrayRef<const Event *> accesses);
  bool mayConflict(const Event &left, const Event &right, Level shared);
  unsigned getActorSize(const Event &earlier, const Event &later, Scope order);
  void checkWithinGroup(const Event &earlier, const Event &later);
  void checkAcrossGroups(const Event &earlier, const Event &later);
  bool mayMeet(const Conflict &conflict);
  void addLimits(const Overlap &overlap);
  void addGap(const Conflict &conflict);

  Inquiry &inquiry;
  Trace &trace;
  Space space;
  Property property;
  Ordering ordering;
  /// The axes along which the host may be held to one workgroup, as a mask.
  unsigned ignored = 0;
  /// The proof has failed for this object, so only a witness is of interest.
  bool hasFailed = false;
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

constexpr unsigned mostFailures = 4, manyAccesses = 32;
/// For a proof in one object, and for witnesses once that proof has failed.
constexpr size_t workForProof = 3'000'000, workForBufferProof = 600'000,
                 workAfterFailure = 500'000;

} // namespace

bool RaceCheck::mayConflict(const Event &left, const Event &right,
                            Level shared) {
  const Access &one = trace.getAccess(left), &other = trace.getAccess(right);
  Scope needed = shared == Level::Dispatch ? Scope::Device : Scope::Workgroup;
  ++trace.steps;
  if ((one.isAtomic() && other.isAtomic() && one.partBytes == other.partBytes &&
       std::min(one.scope, other.scope) >= needed) ||
      failures.lookup({left.node, right.node, shared}) == mostFailures)
    return false;
  if (hasFailed && (!inquiry.maySearch(right.node) ||
                    !mayHaveWitness(trace, left, right, shared)))
    return false;
  // The two sides of a branch that all take together never both run.
  trace.steps += right.guard.facts ? right.guard.facts->depth : 0;
  const Fact *common = getCommonFacts(left.guard.facts, right.guard.facts);
  for (const Fact *fact = right.guard.facts;
       fact != common && left.guard.facts != common; fact = fact->previous)
    if (fact->condition.getTraits().level <= shared &&
        trace.guards.decide(left.guard, fact->condition) == false)
      return false;
  return true;
}

unsigned RaceCheck::getActorSize(const Event &earlier, const Event &later,
                                 Scope order) {
  const Access &one = trace.getAccess(earlier), &other = trace.getAccess(later);
  bool isElected = llvm::any_of(
      getConditions(getCommonFacts(earlier.guard.facts, later.guard.facts)),
      [](Expr fact) {
        return fact.getSymbol() &&
               fact.getSymbol()->kind == Symbol::Kind::Elected;
      });
  if (std::min(one.madeBy, other.madeBy) == Scope::Workgroup)
    return trace.algebra.lanes.size();
  if (std::max(one.madeBy, other.madeBy) == Scope::Workgroup)
    return 0;
  if (order == Scope::Subgroup || isElected ||
      (one.isCooperative() && other.isCooperative()) ||
      (one.isAtomic() && other.isAtomic() &&
       std::min(one.scope, other.scope) == Scope::Subgroup))
    return trace.getSubgroupSize();
  return one.isCooperative() || other.isCooperative() ? 0 : 1;
}

void RaceCheck::addLimits(const Overlap &overlap) {
  for (const auto &[event, limits] : overlap.limits)
    inquiry.addLimits(property, *event, limits);
}

void RaceCheck::addGap(const Conflict &conflict) {
  if (std::exchange(hasFailed, true))
    return;
  lastWork = std::min(lastWork, trace.getWork() + workAfterFailure);
  const Event &earlier = conflict.earlier, &later = conflict.later;
  Expr address = later.value.isConcrete() ? earlier.value : later.value;
  Sources decided = FromData | FromLocal | FromAtomic | FromSubgroup;
  std::string reason = ("the address " + inquiry.explainUnknown(address)).str();
  if (ordering.mayUseAtomics(later, conflict.axis.has_value()))
    reason = "their order rests on atomic operations";
  else if (!address.dependsOn(decided) &&
           (later.guard.dependsOn(decided) || earlier.guard.dependsOn(decided)))
    reason = "data decides who makes the access";
  inquiry.addGap(property, later.node,
                 Twine(conflict.axis ? "two workgroups" : "two invocations") +
                     " may use the same element of " +
                     formatObject(trace.getObject(later)) + ", as " + reason);
}

bool RaceCheck::mayMeet(const Conflict &conflict) {
  const Event &left = conflict.earlier, &right = conflict.later;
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
  for (bool mayLimit : {false, true}) {
    Overlap overlap(trace, left, right, Level::Workgroup, mayLimit);
    if (!overlap.mayMeet(conflict.actorSize)) {
      addLimits(overlap);
      return false;
    }
  }
  return true;
}

void RaceCheck::checkWithinGroup(const Event &earlier, const Event &later) {
  if (!mayConflict(earlier, later, Level::Workgroup))
    return;
  Ordering::Order order = ordering.getOrder(earlier, later);
  Conflict conflict = {earlier, later, property};
  if (order.scope == Scope::Workgroup) {
    const Access &access = trace.getAccess(earlier);
    if (access.isCoherent || !access.writes() ||
        (space == Space::Buffer && !order.fence))
      return;
    conflict.weakOrder = order.fence ? order.fence : order.barrier;
  }
  conflict.actorSize = getActorSize(earlier, later, order.scope);
  if (!mayMeet(conflict))
    return;
  ++failures[{earlier.node, later.node, Level::Workgroup}];
  if (inquiry.isSettled(later.node) ||
      !(reportRace(inquiry, ordering, conflict) ||
        reportCrowding(inquiry, conflict)))
    addGap(conflict);
}

void RaceCheck::checkAcrossGroups(const Event &earlier, const Event &later) {
  if (earlier.isEcho() || later.isEcho() ||
      !mayConflict(earlier, later, Level::Dispatch))
    return;
  unsigned open = Overlap(trace, earlier, later, Level::Dispatch).getOpenAxes();
  if ((open & ~ignored) != 0) {
    Overlap limited(trace, earlier, later, Level::Dispatch, /*mayLimit=*/true);
    if (unsigned left = limited.getOpenAxes(); (left & ~ignored) == 0) {
      addLimits(limited);
      open = left;
    }
  }

  for (unsigned axis = 0; axis != 3; ++axis) {
    if ((open & 1U << axis) == 0)
      continue;
    Limits oneGroup = {{trace.getGroupCount(axis).plus(-1)}};
    if ((ignored & 1U << axis) != 0) {
      inquiry.addLimits(property, later, oneGroup);
      continue;
    }
    // A kernel that never tells its workgroups apart may be meant for one.
    bool mayBeAlone =
        !trace.dispatch.groups[axis] && !inquiry.survey.namesGroup(axis);
    Conflict conflict = {earlier, later, property, 0, axis};
    bool isRace = !inquiry.isSettled(later.node) &&
                  reportRace(inquiry, ordering, conflict, mayBeAlone);
    if (isRace && mayBeAlone) {
      inquiry.addLimits(property, later, oneGroup);
      ignored |= 1U << axis;
      continue;
    }
    if (!isRace)
      addGap(conflict);
    unsigned &count = failures[{earlier.node, later.node, Level::Dispatch}];
    count = std::min(count + 1, mostFailures);
  }
}

/// Whether workgroups use separate stretches of a buffer. That settles at once
/// all the pairs of an unrolled loop.
bool RaceCheck::areGroupsApart(ArrayRef<const Event *> accesses) {
  Event all = *accesses.front();
  Range hull = {unbounded, -unbounded};
  SmallVector<Term> terms;
  for (const Term &term : all.value.getTerms())
    if (term.factor.isUniform() &&
        !term.symbol->expr.dependsOn(~(FromGroup | FromHost | FromRange)))
      terms.push_back(term);
  Expr base = trace.algebra.makeSum(terms, 0);
  for (const Event *access : accesses) {
    auto [first, bytes] = getStretch(trace, *access);
    Expr offset = trace.algebra.subtract(first, base);
    if (offset.dependsOn(~FromCounter))
      return false;
    hull = {
        std::min(hull.low, trace.prover.getLowerBound(offset, access->guard)),
        std::max(hull.high,
                 addBounds(trace.prover.getUpperBound(offset, access->guard),
                           bytes))};
    all.guard = {1, getCommonFacts(all.guard.facts, access->guard.facts)};
  }
  if (!isBounded(hull.low) || !isBounded(hull.high))
    return false;
  Stretch stretch = {base.plus(hull.low), hull.high - hull.low};
  unsigned open =
      Overlap(trace, all, stretch, all, stretch, Level::Dispatch).getOpenAxes();
  if ((open & ~ignored) != 0)
    return false;
  for (unsigned axis = 0; axis != 3; ++axis)
    if ((open & 1U << axis) != 0)
      inquiry.addLimits(property, *accesses.back(),
                        {{trace.getGroupCount(axis).plus(-1)}});
  return true;
}

void RaceCheck::checkObject(ArrayRef<const Event *> accesses) {
  bool crossesGroups =
      space == Space::Buffer &&
      (accesses.size() < manyAccesses || !areGroupsApart(accesses));
  bool isAlwaysOrdered =
      space == Space::Buffer || llvm::all_of(accesses, [&](const Event *event) {
        return trace.getAccess(*event).isCoherent;
      });
  hasFailed = false;
  lastWork = trace.getWork() + (inquiry.isLost(property) ? workAfterFailure
                                : space == Space::Buffer ? workForBufferProof
                                                         : workForProof);
  SmallVector<const Event *> writes;
  for (auto [index, later] : llvm::enumerate(accesses)) {
    inquiry.addPremises(property, *later);
    inquiry.addDefaults(property, later->node,
                        inquiry.defaults.ofWorkgroupSize());
    bool isWrite = trace.getAccess(*later).writes();
    if (isWrite)
      writes.push_back(later);
    ArrayRef<const Event *> others =
        isWrite ? accesses.take_front(index + 1) : ArrayRef(writes);
    const Event *horizon =
        isAlwaysOrdered ? ordering.getHorizon(*later) : accesses.front();
    for (const Event *earlier : llvm::reverse(others)) {
      if (inquiry.lacksValues || (earlier < horizon && !crossesGroups))
        break;
      if (earlier >= horizon)
        checkWithinGroup(*earlier, *later);
      if (crossesGroups)
        checkAcrossGroups(*earlier, *later);
    }
    bool isSpent = trace.getWork() > lastWork;
    if (!hasFailed && (isSpent || !trace.hasAllEchoes))
      inquiry.addGap(property, later->node,
                     "the kernel has too many accesses to compare");
    if (isSpent)
      return;
  }
}

void RaceCheck::run() {
  for (unsigned axis = 0; axis != 3; ++axis)
    if (!trace.dispatch.groups[axis] && !inquiry.survey.readsGroup(axis))
      ignored |= 1U << axis;
  std::vector<SmallVector<const Event *, 0>> accesses(trace.histories.size());
  for (const Event &event : trace.events)
    if (event.kind == Event::Kind::Access &&
        trace.getObject(event).space == space)
      accesses[trace.getAccess(event).object].push_back(&event);

  SmallVector<std::string> writtenAliases;
  unsigned aliasCount = 0;
  NodeId aliasedWrite = noNode;
  for (auto [id, events] : llvm::enumerate(accesses)) {
    const program::Object &object = trace.program.objects[id];
    const auto *write = llvm::find_if(events, [&](const Event *event) {
      return trace.getAccess(*event).writes();
    });
    if (write != events.end())
      checkObject(events);
    if (!object.mayAlias || events.empty() || space != Space::Buffer)
      continue;
    ++aliasCount;
    if (write == events.end())
      continue;
    writtenAliases.push_back(formatObject(object));
    if (aliasedWrite == noNode)
      aliasedWrite = (*write)->node;
  }
  if (aliasCount > 1 && aliasedWrite != noNode)
    inquiry.addCondition(property, aliasedWrite,
                         "no other buffer overlaps " +
                             formatList(writtenAliases, "or"));
}

void engine::findDataRace(Inquiry &inquiry) {
  for (Space space : {Space::Workgroup, Space::Buffer})
    RaceCheck(inquiry, space).run();
}

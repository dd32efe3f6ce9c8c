//===- Races.cpp - Comparing an access with those before it ---------------===//

#include "Races.h"
#include "Engine/Budgets.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine::machine {

RaceDetector::RaceDetector(const Plan &plan, const Experiment &experiment,
                           Meter &meter, Space space, unsigned laneCount)
    : plan(plan), experiment(experiment), meter(meter), space(space),
      laneCount(laneCount), inSubgroup(space, Scope::Subgroup, 0),
      inWorkgroup(space, Scope::Workgroup, 0), sites(1) {}

void RaceDetector::beginGroup(unsigned index, Timeline *groupTimeline) {
  group = index;
  timeline = groupTimeline;
  time = 0;
  inSubgroup = Ordering(space, Scope::Subgroup, laneCount);
  inWorkgroup = Ordering(space, Scope::Workgroup, laneCount);
  if (space == Space::Workgroup) {
    sites.resize(1);
    spareSites.clear();
  }
}

void RaceDetector::passBarrier(const program::Barrier &promised,
                               llvm::ArrayRef<unsigned> active) {
  program::Barrier barrier = trustHardware(promised, space);
  ++time;
  inSubgroup.pass(barrier, active, time);
  inWorkgroup.pass(barrier, active, time);
  if (!barrier.orders.contains(space))
    return;
  hasBarrier = true;
  hasFence |= barrier.waitsFor == Scope::Invocation;
  // One invocation may fence for its subgroup, and chains are not followed.
  if (plan.hasSubgroupBarrier && barrier.visibleTo >= Scope::Workgroup &&
      barrier.waitsFor == Scope::Invocation && active.size() != laneCount)
    basis |= onDoubt;
}

void RaceDetector::passAtomic(const Access &access, bool isValueTaken) {
  takesAtomicValue |= isValueTaken;
  hasFence |= access.orders.contains(space);
}

/// Whether barriers order the site before all that its workgroup does next.
bool RaceDetector::isSettled(const Site &site) const {
  const Plan::Usage &usage = plan.usages[site.form.access->object];
  return site.group == group && !usage.lingers && !plan.hasCountingBarriers &&
         site.touches.back().time < inWorkgroup.getSettledTime() &&
         !usage.hasPrivateAccess;
}

/// Whether both are atomic against each other if `scope` holds both.
static bool areAtomic(const Access &left, const Access &right, Scope scope) {
  return left.isAtomic() && right.isAtomic() &&
         left.partBytes == right.partBytes &&
         std::min(left.scope, right.scope) >= scope;
}

/// The two touches are of one workgroup.
Timeline::Order RaceDetector::getOrder(const Site &site, const Touch &earlier,
                                       const Access &access,
                                       unsigned lane) const {
  using Order = Timeline::Order;
  const Access &other = *site.form.access;
  Order timed = timeline
                    ? timeline->getOrder({earlier.time, earlier.lane, &other},
                                         {time, lane, &access})
                    : Order::None;
  if (timed != Order::None)
    return timed;
  unsigned size = experiment.subgroupSize;
  Scope fewest = std::min(other.madeBy, access.madeBy);
  Scope most = std::max(other.madeBy, access.madeBy);
  if (earlier.lane == lane && most == Scope::Invocation)
    return Order::Ordered;
  bool isOneSubgroup = most >= Scope::Workgroup
                           ? laneCount <= size
                           : earlier.lane / size == lane / size;
  Scope shared = isOneSubgroup ? Scope::Subgroup : Scope::Workgroup;
  bool isAlone =
      isOneSubgroup && (size == 1 || lane / size * size + 1 == laneCount);
  if (isAlone || fewest >= shared || areAtomic(other, access, shared))
    return Order::Ordered;
  bool isOrdered = !timeline && !other.isPrivate && !access.isPrivate &&
                   (isOneSubgroup ? inSubgroup : inWorkgroup)
                       .isOrdered(earlier.lane, earlier.time, lane);
  return isOrdered ? Order::Ordered : Order::None;
}

/// Any invocation of its scope may make a cooperative access.
void RaceDetector::nameOtherLane(Race &race, Scope earlier, Scope later) const {
  unsigned &lane = earlier > later ? race.earlier.lane : race.later.lane;
  if (std::max(earlier, later) >= Scope::Workgroup)
    lane = lane == 0 ? laneCount - 1 : 0;
  else
    lane = lane % experiment.subgroupSize == 0 ? lane + 1 : lane - 1;
}

static bool storeSameBytes(const RaceDetector::Touch &left,
                           const RaceDetector::Touch &right, uint8_t overlap) {
  for (unsigned byte = 0; byte != 4; ++byte)
    if ((overlap & left.stored & (1 << byte)) != 0 &&
        uint8_t((left.bits ^ right.bits) >> (8 * byte)) != 0)
      return false;
  return ((left.stored ^ right.stored) & overlap) == 0;
}

void RaceDetector::compare(Site &site, const Form &form, const Touch &touch,
                           llvm::function_ref<void(const Race &)> report) {
  const Access &access = *form.access, &other = *site.form.access;
  bool isOneGroup = site.group == group;
  uint8_t overlap = site.form.bytes & form.bytes;
  if (areAtomic(other, access, isOneGroup ? Scope::Workgroup : Scope::Device))
    return;
  Basis common = basis | touch.basis;
  if (takesAtomicValue && (hasFence || (hasBarrier && !isOneGroup)))
    common |= onDoubt;
  // What an atomic update stores is not known.
  bool areStoresKnown = (!form.writes || access.overwrites()) &&
                        (!site.form.writes || other.overwrites());
  // An asynchronous access does not wait for its own invocation's store.
  areStoresKnown &= (form.writes && site.form.writes) ||
                    !(access.isAsynchronous() || other.isAsynchronous());

  // One race of each sort is enough, but each value that is spoiled counts.
  unsigned sorts = 0;
  meter.spend(llvm::divideCeil(site.touches.size(), budget::touchesPerStep));
  for (Touch &earlier : site.touches) {
    bool spoils = form.writes && earlier.serial != 0;
    if (spoils && earlier.spoiledBy == form.node)
      continue;
    Timeline::Order order = isOneGroup
                                ? getOrder(site, earlier, access, touch.lane)
                                : Timeline::Order::None;
    if (order == Timeline::Order::Ordered)
      continue;
    bool isSame =
        areStoresKnown && storeSameBytes(earlier, touch, overlap) &&
        ((form.writes && site.form.writes) || (earlier.stored & overlap) != 0);
    Basis both = common | earlier.basis;
    unsigned sort = 1U << ((2 * both) + isSame);
    if (!spoils && (sorts & sort) != 0)
      continue;
    sorts |= sort;
    Race race = {{form.node, touch.lane, group},
                 {site.form.node, earlier.lane, site.group},
                 both,
                 isSame,
                 site.form.writes,
                 spoils ? earlier.serial : 0,
                 order};
    if (isOneGroup && earlier.lane == touch.lane &&
        order == Timeline::Order::None)
      nameOtherLane(race, other.madeBy, access.madeBy);
    if (spoils)
      earlier.spoiledBy = form.node;
    report(race);
  }
}

void RaceDetector::recallOwnStore(History history, Touch &read) {
  const Touch *own = nullptr;
  for (; history != 0; history = sites[history].next) {
    const Site &site = sites[history];
    if (!site.form.writes || site.group != group ||
        site.form.access->isAtomic() || site.form.access->isAsynchronous() ||
        isSettled(site))
      continue;
    meter.spend(llvm::divideCeil(site.touches.size(), budget::touchesPerStep));
    for (const Touch &touch : site.touches) {
      // Of two stores between the same barriers, either may be the later.
      if (touch.lane != read.lane || (own && touch.time < own->time))
        continue;
      bool isAmbiguous = own && own->time == touch.time &&
                         (own->bits != touch.bits || read.stored == 0);
      read.stored = isAmbiguous ? 0 : touch.stored;
      read.bits = touch.bits;
      own = &touch;
    }
  }
}

void RaceDetector::remember(Site &site, const Touch &touch) {
  auto &touches = site.touches;
  if (!touches.empty() && isSettled(site))
    touches.clear();
  // Whatever races with an invocation's touch also races with its next.
  if (touches.size() >= site.room) {
    llvm::SmallDenseSet<unsigned, 16> lanes;
    auto *kept = touches.end();
    for (const Touch &earlier : llvm::reverse(touches))
      if (lanes.insert(earlier.lane).second)
        *--kept = earlier;
    touches.erase(touches.begin(), kept);
    site.room = std::max<uint32_t>(site.room, 2 * touches.size());
  }
  if (touches.size() == touches.capacity())
    meter.allocate(touches.capacity_in_bytes());
  touches.push_back(touch);
}

void RaceDetector::check(History &history, const Form &form, Touch touch,
                         llvm::function_ref<void(const Race &)> report) {
  touch.time = time;
  if (!form.writes)
    recallOwnStore(history, touch);
  bool isLastGroup =
      space == Space::Workgroup || group + 1 == experiment.groups.size();
  History own = 0;
  size_t looks = 0;
  for (History *link = &history; *link != 0; ++looks) {
    Site &site = sites[*link];
    bool isOwn = site.form.node == form.node && site.group == group &&
                 site.form.bytes == form.bytes &&
                 site.form.writes == form.writes;
    if (!isSettled(site)) {
      if ((site.form.writes || form.writes) && (site.form.bytes & form.bytes))
        compare(site, form, touch, report);
    } else if (isLastGroup && !isOwn) {
      spareSites.push_back(std::exchange(*link, site.next));
      continue;
    }
    if (isOwn)
      own = *link;
    link = &site.next;
  }
  meter.spend(looks / budget::touchesPerStep);

  if (own == 0) {
    if (spareSites.empty()) {
      meter.allocate(2 * sizeof(Site));
      spareSites.push_back(sites.size());
      sites.emplace_back();
    }
    own = spareSites.back();
    spareSites.pop_back();
    Site &site = sites[own];
    site.form = form;
    site.group = group;
    site.next = std::exchange(history, own);
    site.touches.clear();
  }
  remember(sites[own], touch);
}

} // namespace mlir::gpu_validation::engine::machine

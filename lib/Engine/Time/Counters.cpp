//===- Counters.cpp - Playing the steps of a timeline ---------------------===//
//
// An arrival has the same phase in every run if its actor knows that phase to
// have started. A wait has the same result if its actor knows which phase it
// waits for, and if the next cannot end before the wait is over (PTX, "bar" and
// "mbarrier").
//
//===----------------------------------------------------------------------===//

#include "Timeline.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using llvm::ArrayRef;
using program::noNode;
using program::Scope;
using program::Sync;

/// The largest count of an mbarrier (PTX, "Contents of the mbarrier object").
constexpr int32_t mostArrivals = (1 << 20) - 1;

void Timeline::Clock::reset(size_t size) {
  run.assign(size, 0);
  seen.assign(size, 0);
}

void Timeline::Clock::merge(const Clock &other, bool isVisible) {
  for (auto [own, more] : llvm::zip_equal(run, other.run))
    own = std::max(own, more);
  if (isVisible)
    for (auto [own, more] : llvm::zip_equal(seen, other.seen))
      own = std::max(own, more);
}

void Timeline::run() {
  size_t size = actors.size() + counters.size();
  for (Counter &counter : counters) {
    counter.gathered.reset(size);
    counter.released.reset(size);
  }
  for (Actor &actor : actors) {
    actor.clock.reset(size);
    for (auto [index, counter] : llvm::enumerate(counters))
      actor.clock.run[actors.size() + index] = counter.phase;
  }

  // The actors that lag go first, so that most move together.
  for (uint32_t least = 0; undefinedStep == noNode;) {
    uint32_t position = UINT32_MAX;
    for (const Actor &actor : actors)
      if (actor.position >= least)
        position = std::min(position, actor.position);
    if (position == UINT32_MAX)
      return;
    llvm::SmallVector<unsigned> present, staged;
    for (auto [index, actor] : llvm::enumerate(actors)) {
      if (actor.position != position)
        continue;
      present.push_back(index);
      if (!std::exchange(actor.isStaged, true))
        staged.push_back(index);
    }
    work += actors.size();
    if (!staged.empty())
      stages.push_back({position, std::move(staged)});
    if (position != nodes.size())
      runStep(position, present);
    least = std::exchange(hasNews, false) ? 0 : position + 1;
  }
}

void Timeline::advance(unsigned actor) {
  ++actors[actor].position;
  actors[actor].isStaged = false;
}

void Timeline::expectOrder(bool isOrdered, uint32_t step) {
  if (!isOrdered && unorderedStep == noNode)
    unorderedStep = nodes[step];
}

void Timeline::acquire(uint32_t step, unsigned actor, const Clock &clock) {
  Actor &self = actors[actor];
  self.clock.merge(clock, /*isVisible=*/true);
  self.views.emplace_back(step + 1, self.clock.seen);
  work += clock.run.size() / 4;
}

void Timeline::runStep(uint32_t step, ArrayRef<unsigned> present) {
  llvm::SmallVector<unsigned> takers;
  for (unsigned actor : present)
    if (getAction(step, actor).takesPart)
      takers.push_back(actor);
    else
      advance(actor);
  const Sync *sync = getSync(step);
  if (!sync)
    return runBarrier(step, takers);
  for (unsigned actor : takers) {
    for (bool isBuffer : {false, true})
      if (sync->fences(isBuffer) && areSure[step])
        actors[actor].fences[isBuffer].push_back(step);
    bool goesOn = sync->usesMemory()    ? runMBarrier(step, actor)
                  : sync->usesBarrier() ? runNamedBarrier(step, actor)
                                        : true;
    if (undefinedStep != noNode)
      return;
    if (goesOn)
      advance(actor);
  }
}

void Timeline::runBarrier(uint32_t step, ArrayRef<unsigned> present) {
  const program::Barrier &barrier =
      program.barriers[program[nodes[step]].datum];
  if (barrier.waitsFor == Scope::Invocation)
    return void(llvm::for_each(present, [&](unsigned each) { advance(each); }));
  // Without counters, to take each half for a whole only adds order.
  if (barrier.half != program::Barrier::Half::Both &&
      (trust == Trust::Promises || !counters.empty())) {
    undefinedStep = nodes[step];
    return;
  }
  bool isVisible =
      trust == Trust::Hardware ||
      (barrier.orders.workgroup && barrier.orders.buffers && barrier.releases &&
       barrier.acquires &&
       barrier.visibleTo >= std::min(barrier.waitsFor, Scope::Workgroup));
  bool isOfAll = barrier.waitsFor >= Scope::Workgroup;
  auto getTeam = [&](unsigned actor) {
    return isOfAll ? 0 : actors[actor].lanes.front() / subgroupSize;
  };
  llvm::SmallDenseMap<unsigned, bool> isLate;
  for (auto [index, actor] : llvm::enumerate(actors))
    if (actor.position < step && getAction(step, index).takesPart)
      isLate[getTeam(index)] = true;

  // The actors of a subgroup have consecutive numbers.
  while (!present.empty()) {
    unsigned number = getTeam(present.front());
    ArrayRef<unsigned> team = present.take_while(
        [&](unsigned actor) { return getTeam(actor) == number; });
    present = present.drop_front(team.size());
    if (isLate.lookup(number))
      continue;
    if (isOfAll && sharedCounter) {
      undefinedStep = nodes[step];
      return;
    }
    Clock met;
    met.reset(actors.size() + counters.size());
    for (unsigned actor : team) {
      met.merge(actors[actor].clock, isVisible);
      met.run[actor] = step + 1;
      met.seen[actor] = isVisible ? step + 1 : 0;
    }
    for (unsigned actor : team) {
      if (areSure[step])
        acquire(step, actor, met);
      advance(actor);
    }
  }
}

void Timeline::endPhaseIfDue(Counter &counter) {
  if (counter.arrivals != counter.count || counter.bytes != 0)
    return;
  for (auto [actor, step] : std::exchange(counter.holds, {}))
    expectOrder(counter.gathered.run[actor] > step, step);
  counter.arrivers.clear();
  counter.arrivals = 0;
  size_t own = actors.size() + (&counter - counters.data());
  counter.gathered.run[own] = counter.gathered.seen[own] = ++counter.phase;
  counter.released = counter.gathered;
  if (trust == Trust::Promises)
    counter.gathered.reset(counter.released.run.size());
  hasNews = true;
}

void Timeline::arrive(uint32_t step, unsigned actor, int64_t count,
                      bool releases) {
  Counter &counter = counters[getAction(step, actor).counter];
  if (count <= 0 || counter.arrivals + count > counter.count) {
    undefinedStep = nodes[step];
    return;
  }
  counter.arrivals += count;
  counter.gathered.merge(actors[actor].clock, releases);
  counter.gathered.run[actor] = step + 1;
  if (releases)
    counter.gathered.seen[actor] = step + 1;
  work += counter.gathered.run.size() / 4;
  endPhaseIfDue(counter);
}

bool Timeline::runNamedBarrier(uint32_t step, unsigned actor) {
  Action &action = getAction(step, actor);
  Counter &counter = counters[action.counter];
  const Actor &self = actors[actor];
  if (action.phase == 0) {
    // The barrier counts whole subgroups, and so the lanes that the last lacks.
    int64_t all = llvm::alignTo(laneCount, subgroupSize);
    int64_t count = action.number == 0 ? all : action.number;
    unsigned first = llvm::alignDown(self.lanes.front(), subgroupSize);
    bool isWhole = llvm::all_of(
        ArrayRef(actorOf).drop_front(first).take_front(subgroupSize),
        [&](unsigned other) {
          const Action &beside = getAction(step, other);
          return beside.takesPart && beside.counter == action.counter;
        });
    if (!isWhole || count % subgroupSize != 0 ||
        (counter.arrivals != 0 && counter.count != count) ||
        llvm::is_contained(counter.arrivers, actor)) {
      undefinedStep = nodes[step];
      return false;
    }
    expectOrder(self.clock.run[actors.size() + action.counter] == counter.phase,
                step);
    action.phase = counter.phase;
    counter.count = count;
    counter.arrivers.push_back(actor);
    arrive(step, actor,
           self.lanes.size() +
               (self.lanes.back() + 1 == laneCount ? all - laneCount : 0),
           /*releases=*/true);
  }
  if (!getSync(step)->waits())
    return true;
  if (counter.phase != action.phase)
    acquire(step, actor, counter.released);
  return counter.phase != action.phase;
}

bool Timeline::runMBarrier(uint32_t step, unsigned actor) {
  const Sync &sync = *getSync(step);
  Action &action = getAction(step, actor);
  Counter &counter = counters[action.counter];
  uint32_t &known = actors[actor].clock.run[actors.size() + action.counter];
  if (sync.kind == Sync::Kind::Initialize) {
    if (action.number <= 0 || action.number > mostArrivals ||
        (counter.phase != 0 &&
         (counter.initializedAt != step || counter.count != action.number)))
      undefinedStep = nodes[step];
    known = counter.phase = 1;
    counter.count = action.number;
    counter.initializedAt = step;
    return hasNews = true;
  }
  if (counter.phase == 0)
    return false;

  if (sync.kind == Sync::Kind::Wait) {
    // The first phase has the parity zero.
    auto isAwaited = [&](uint32_t phase) {
      return (phase - 1) % 2 == uint32_t(action.number) % 2;
    };
    if (isAwaited(counter.phase))
      return false;
    expectOrder(known != 0 && counter.phase == known + isAwaited(known), step);
    counter.holds.emplace_back(actor, step);
    acquire(step, actor, counter.released);
    return true;
  }

  expectOrder(known == counter.phase, step);
  action.phase = counter.phase;
  int64_t total = int64_t(action.number) * actors[actor].lanes.size();
  if (sync.kind == Sync::Kind::Arrive) {
    // A fence may release for a relaxed arrival.
    bool mayRelease =
        sync.releases ||
        llvm::any_of(program.barriers, [](const program::Barrier &barrier) {
          return barrier.waitsFor == Scope::Invocation;
        });
    arrive(step, actor, total,
           trust == Trust::Hardware ? mayRelease || !sync.isPromised
                                    : sync.releases && sync.isPromised);
  } else if (sync.kind == Sync::Kind::Track && total != 0) {
    arrive(step, actor, total, /*releases=*/trust == Trust::Hardware);
  } else if (sync.kind == Sync::Kind::Deliver) {
    counter.bytes -= total;
    endPhaseIfDue(counter);
  } else {
    // Nothing else keeps the phase from ending before these count.
    counter.holds.emplace_back(actor, step);
    counter.bytes += total;
    endPhaseIfDue(counter);
  }
  return true;
}

void Timeline::findDeadlock() {
  auto hasEnded = [&](const Actor &actor) {
    return actor.position == nodes.size();
  };
  uint32_t first = UINT32_MAX;
  for (auto [index, actor] : llvm::enumerate(actors)) {
    const Sync *sync = hasEnded(actor) ? nullptr : getSync(actor.position);
    if (!sync)
      continue;
    const Counter &counter = counters[getAction(actor.position, index).counter];
    // A barrier for all threads lets them go once the others have ended (PTX,
    // "exit").
    if (counter.phase == 0 ||
        (!sync->usesMemory() && llvm::any_of(actors, hasEnded) &&
         counter.count == int64_t(llvm::alignTo(laneCount, subgroupSize)))) {
      undefinedStep = nodes[actor.position];
      deadlock.reset();
      return;
    }
    // A phase that nobody has reached is mostly held up by another.
    bool isUntouched = counter.arrivals == 0;
    if (uint32_t rank = actor.position + (isUntouched ? nodes.size() : 0);
        rank < first) {
      first = rank;
      deadlock = {nodes[actor.position], actor.lanes.front(),
                  counter.count - counter.arrivals, counter.count,
                  counter.bytes};
    }
  }
}

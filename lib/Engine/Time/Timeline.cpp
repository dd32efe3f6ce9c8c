//===- Timeline.cpp - Actors, and the order of their accesses -------------===//

#include "Timeline.h"
#include "Engine/Budgets.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Sync;

constexpr uint32_t namedBarriers = 16;

Timeline::Timeline(const program::Program &program, llvm::ArrayRef<Step> steps,
                   unsigned laneCount, unsigned subgroupSize, Trust trust)
    : program(program), laneCount(laneCount), subgroupSize(subgroupSize),
      trust(trust), actorOf(laneCount) {
  findActors(steps);
  // The steps past the budget are left out, so that nobody gets beyond them.
  size_t most = budget::timeline / (actors.size() * (actors.size() + 16));
  findActions(steps.take_front(most));
  run();
  if (steps.size() > most && undefinedStep == program::noNode)
    undefinedStep = steps[most].node;
  if (undefinedStep == program::noNode)
    findDeadlock();
}

void Timeline::findActors(llvm::ArrayRef<Step> steps) {
  for (auto [lane, actor] : llvm::enumerate(actorOf))
    actor = lane / subgroupSize;
  // Those who take a step alike move to a new number together.
  unsigned next = laneCount;
  for (const Step &step : steps) {
    llvm::SmallDenseMap<std::tuple<unsigned, uint32_t, int32_t>, unsigned>
        parts;
    for (const Step::Turn &turn : step.turns) {
      auto [part, isNew] = parts.try_emplace(
          {actorOf[turn.lane], turn.barrier, turn.number}, next);
      next += isNew;
      actorOf[turn.lane] = part->second;
    }
    work += step.turns.size() / 4;
  }
  llvm::DenseMap<unsigned, unsigned> numbers;
  for (auto [lane, actor] : llvm::enumerate(actorOf)) {
    actor = numbers.try_emplace(actor, numbers.size()).first->second;
    actors.resize(numbers.size());
    actors[actor].lanes.push_back(lane);
  }
}

void Timeline::findActions(llvm::ArrayRef<Step> steps) {
  actions.resize(steps.size() * actors.size());
  // A named barrier has the object zero.
  llvm::DenseMap<std::pair<uint64_t, uint32_t>, uint32_t> known;
  for (auto [index, step] : llvm::enumerate(steps)) {
    nodes.push_back(step.node);
    areSure.push_back(step.isSure);
    const Sync *sync = getSync(index);
    for (const Step::Turn &turn : step.turns) {
      Action &action = getAction(index, actorOf[turn.lane]);
      if (std::exchange(action.takesPart, true))
        continue;
      action.number = turn.number;
      if (!sync || !sync->usesBarrier())
        continue;
      if (!sync->usesMemory() && turn.barrier >= namedBarriers)
        undefinedStep = step.node;
      auto [entry, isNew] = known.try_emplace(
          {sync->usesMemory() ? sync->object + 1 : 0, turn.barrier},
          counters.size());
      action.counter = entry->second;
      if (isNew)
        counters.emplace_back().phase = !sync->usesMemory();
    }
  }
  if (auto shared = known.find({0, 0}); shared != known.end())
    sharedCounter = shared->second;
}

const Sync *Timeline::getSync(uint32_t step) const {
  const program::Node &node = program[nodes[step]];
  return node.opcode == program::Opcode::Sync ? &program.syncs[node.datum]
                                              : nullptr;
}

Timeline::End Timeline::getEnd(Moment moment) {
  if (!moment.access->isAsynchronous())
    return {moment.position};
  program::Queue queue = moment.access->queue;
  unsigned actor = actorOf[moment.lane];
  auto [entry, isNew] = ends.try_emplace({moment.position, actor, queue});
  End &end = entry->second;
  Flight flight(queue, trust);
  for (uint32_t step = moment.position; isNew && step < actors[actor].position;
       ++step, ++work) {
    const Sync *sync = getSync(step);
    const Action &action = getAction(step, actor);
    if (!sync || !action.takesPart || !areSure[step])
      continue;
    if (sync->usesBarrier() && sync->queue == queue && !end.delivery)
      end.delivery = &action;
    if (flight.pass(*sync, action.number))
      end.position = step + 1;
    if (end.position != UINT32_MAX ||
        (end.delivery && queue == program::Queue::Deliveries))
      break;
  }
  return end;
}

uint32_t Timeline::getSeen(Moment moment, unsigned component) const {
  const auto &views = actors[actorOf[moment.lane]].views;
  auto next = llvm::partition_point(
      views, [&](const auto &view) { return view.first <= moment.position; });
  return next == views.begin() ? 0 : std::prev(next)->second[component];
}

/// Whether what `lane` has completed at `position` comes before `later`.
bool Timeline::precedes(uint32_t position, unsigned lane, Moment later) const {
  return lane == later.lane ? position <= later.position
                            : position < getSeen(later, actorOf[lane]);
}

bool Timeline::endsBefore(Moment earlier, Moment later) {
  End end = getEnd(earlier);
  return precedes(end.position, earlier.lane, later) ||
         (end.delivery &&
          end.delivery->phase <
              getSeen(later, actors.size() + end.delivery->counter));
}

/// PTX has the writer fence. Whether anyone else may do so is not settled.
bool Timeline::hasFenceBetween(Moment earlier, Moment later) {
  bool isBuffer = program.objects[earlier.access->object].space !=
                  program::Space::Workgroup;
  auto fences = [&](unsigned lane) {
    const std::vector<uint32_t> &steps = actors[actorOf[lane]].fences[isBuffer];
    auto next = llvm::partition_point(
        steps, [&](uint32_t step) { return precedes(step + 1, lane, later); });
    return next != steps.begin() &&
           endsBefore(earlier, {*std::prev(next), lane, nullptr});
  };
  return fences(earlier.lane) ||
         (trust == Trust::Hardware &&
          (fences(later.lane) || llvm::any_of(actors, [&](const Actor &actor) {
             return fences(actor.lanes.front());
           })));
}

Timeline::Order Timeline::getOrderOneWay(Moment earlier, Moment later) {
  if (endsBefore(earlier, later))
    return !needsProxyFence(*earlier.access, *later.access) ||
                   hasFenceBetween(earlier, later)
               ? Order::Ordered
               : Order::Unfenced;
  if (!precedes(earlier.position, earlier.lane, later))
    return Order::None;
  // LLVM waits for a wave's loads before the wave touches workgroup memory.
  return trust == Trust::Hardware &&
                 earlier.access->queue == program::Queue::Loads &&
                 earlier.lane / subgroupSize == later.lane / subgroupSize
             ? Order::Ordered
             : Order::InFlight;
}

Timeline::Order Timeline::getOrder(Moment first, Moment second) {
  ++work;
  for (Moment moment : {first, second})
    if (moment.position > actors[actorOf[moment.lane]].position)
      return Order::Ordered;
  Order order = getOrderOneWay(first, second);
  return order != Order::None || first.lane == second.lane
             ? order
             : getOrderOneWay(second, first);
}

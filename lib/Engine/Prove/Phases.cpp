//===- Phases.cpp - The order that counting barriers give to a trace ------===//

#include "Phases.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Sync;

static const Sync *getCountingStep(const Program &program, const Event &event) {
  if (event.kind != Event::Kind::Sync)
    return nullptr;
  const Sync &sync = program.syncs[program[event.node].datum];
  return sync.usesBarrier() ? &sync : nullptr;
}

/// There is none for a step of a counting barrier that is not known.
std::optional<Step> Phases::makeStep(const Event &event) {
  Expr number = event.operands.empty() ? 0 : event.operands.front();
  Step step = {event.node};
  step.isSure = !event.iteration && event.value.isConcrete() &&
                number.isConcrete() &&
                trace.guards.implies({1, facts}, event.guard.facts);
  // To initialize a barrier that is never used does no harm.
  if (const Sync *sync = getCountingStep(trace.program, event))
    if (!step.isSure || (sync->kind != Sync::Kind::Initialize &&
                         !trace.guards.implies({1, event.guard.facts}, facts)))
      return std::nullopt;
  for (unsigned lane = 0; lane != trace.algebra.lanes.size(); ++lane)
    if (event.guard.mask[lane])
      step.turns.push_back(
          {lane, uint32_t(event.value.rest[lane]), int32_t(number.rest[lane])});
  return step;
}

Phases::Phases(Trace &trace) : trace(trace) {
  const Event *last = nullptr;
  for (const Event &event : trace.events) {
    if (event.kind == Event::Kind::Sync || event.kind == Event::Kind::Barrier)
      steps.push_back(&event);
    if (getCountingStep(trace.program, event))
      last = &event;
  }
  if (!last)
    return;
  obstacle = last->node;
  if (!trace.isWholeWorkgroup() || !trace.isComplete ||
      !last->guard.hasUniformFacts())
    return;
  facts = last->guard.facts;
  std::vector<Step> played;
  for (const Event *event : steps) {
    std::optional<Step> step = makeStep(*event);
    if (!step) {
      obstacle = event->node;
      return;
    }
    played.push_back(std::move(*step));
  }

  LaneTable &lanes = trace.algebra.lanes;
  Timeline run(trace.program, played, lanes.size(), trace.getSubgroupSize(),
               Trust::Promises);
  trace.steps += run.getWork();
  obstacle = run.deadlock ? run.deadlock->node : run.undefinedStep;
  if (obstacle == noNode && run.unorderedStep != noNode) {
    obstacle = run.unorderedStep;
    reason = Gap::Reason::UnorderedPhases;
  }
  if (obstacle != noNode)
    return;
  for (unsigned actor = 0; actor != run.countActors(); ++actor)
    masks.push_back(lanes.generate(
        [&](unsigned lane) { return run.getActor(lane) == actor; }));
  timeline.emplace(std::move(run));
}

ArrayRef<unsigned> Phases::getActors(Mask mask) {
  // No guard is empty, so its shape tells its lanes.
  auto [entry, isNew] = actors.try_emplace(mask.shape);
  for (unsigned actor = 0; isNew && actor != masks.size(); ++actor)
    if (trace.algebra.lanes.intersect(masks[actor], mask) != 0)
      entry->second.push_back(actor);
  return entry->second;
}

SmallVector<std::pair<Mask, Mask>, 1> Phases::getUnordered(const Event &earlier,
                                                           const Event &later) {
  if (!timeline || !(trace.guards.implies(earlier.guard, facts) ||
                     trace.guards.implies(later.guard, facts)))
    return {{earlier.guard.mask, later.guard.mask}};
  LaneTable &lanes = trace.algebra.lanes;
  Timeline::Moment first = {getPosition(earlier), 0, &trace.getAccess(earlier)};
  Timeline::Moment second = {getPosition(later), 0, &trace.getAccess(later)};
  SmallVector<std::pair<Mask, Mask>, 1> pairs;
  for (unsigned one : getActors(earlier.guard.mask)) {
    Mask rivals = 0;
    for (unsigned other : getActors(later.guard.mask)) {
      // Two lanes of an actor are ordered no better than one with itself.
      first.lane = timeline->getLanes(one).front();
      second.lane = timeline->getLanes(other).back();
      ++trace.steps;
      if (timeline->getOrder(first, second) != Timeline::Order::Ordered)
        rivals = lanes.unite(rivals, masks[other]);
    }
    if (rivals == 0)
      continue;
    rivals = lanes.intersect(rivals, later.guard.mask);
    Mask own = lanes.intersect(masks[one], earlier.guard.mask);
    if (!pairs.empty() && pairs.back().second == rivals)
      pairs.back().first = lanes.unite(pairs.back().first, own);
    else
      pairs.emplace_back(own, rivals);
  }
  return pairs;
}

std::vector<const Event *> Phases::sortAccesses() {
  std::vector<const Event *> all, sorted;
  for (const Event &event : trace.getEvents(Event::Kind::Access))
    all.push_back(&event);
  if (!timeline)
    return all;
  LaneTable &lanes = trace.algebra.lanes;
  for (const Timeline::Stage &stage : timeline->stages) {
    Mask present = 0;
    for (unsigned actor : stage.actors)
      present = lanes.unite(present, masks[actor]);
    auto next = llvm::partition_point(all, [&](const Event *event) {
      return getPosition(*event) < stage.position;
    });
    for (; next != all.end() && getPosition(**next) == stage.position; ++next) {
      Mask mask = lanes.intersect((*next)->guard.mask, present);
      if (mask == 0)
        continue;
      pieces.push_back(**next);
      pieces.back().guard.mask = mask;
      sorted.push_back(&pieces.back());
    }
  }
  return sorted;
}

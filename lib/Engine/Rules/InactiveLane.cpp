//===- InactiveLane.cpp - Lanes that are needed and not active ------------===//

#include "Engine/Refute/Flow.h"
#include "Parting.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

static bool isReachedByWholeSubgroups(Trace &trace, const Event &event) {
  for (const Iteration *loop = event.iteration; loop; loop = loop->outer)
    if (trace.splitsSubgroups(*loop))
      return false;
  return trace.keepsSubgroupsWhole(event.guard.mask) &&
         trace.keepsSubgroupsWhole(event.guard.facts);
}

/// The invocations that must run `node` together.
static Scope getCooperation(const Program &program, const Node &node) {
  if (node.opcode == Opcode::Cooperate && node.operands.empty())
    return static_cast<Scope>(node.datum);
  return node.opcode == Opcode::Access ? program.getAccess(node).madeBy
                                       : Scope::Invocation;
}

static void checkCooperation(Inquiry &inquiry) {
  Trace &trace = inquiry.trace;
  const Goal goal = {Property::Barriers, Goal::elsewhere};
  for (auto [id, node] : llvm::enumerate(inquiry.program.nodes))
    if (getCooperation(inquiry.program, node) != Scope::Invocation)
      inquiry.restOnPath(goal, id);
  const Event *last = nullptr;
  for (const Event &event : trace.events) {
    if (event.kind != Event::Kind::Cooperation &&
        event.kind != Event::Kind::Access)
      continue;
    Scope scope = getCooperation(inquiry.program, inquiry.program[event.node]);
    if (scope == Scope::Invocation || (last && last->guard == event.guard &&
                                       last->iteration == event.iteration))
      continue;
    last = &event;
    // A subgroup that is partly filled holds only a part of a matrix.
    if (unsigned count = trace.algebra.lanes.size();
        scope == Scope::Subgroup && trace.isWholeWorkgroup() &&
        event.guard.mask[count - 1] && count % trace.getSubgroupSize() != 0)
      inquiry.addGap(goal, event.node, {Gap::Reason::PartialCooperation});
    if (isReachedByAll(trace, event) ||
        (scope == Scope::Subgroup && isReachedByWholeSubgroups(trace, event)))
      continue;
    Parting parting =
        findParting(inquiry, event,
                    scope == Scope::Subgroup ? trace.getSubgroupSize()
                                             : trace.algebra.lanes.size(),
                    Witness::Kind::PartialCooperation);
    Gap gap = {Gap::Reason::PartialCooperation};
    if (parting.example)
      inquiry.report({event.node, std::move(parting.witness), goal, gap},
                     *parting.example);
    else
      inquiry.addGap(goal, event.node, gap);
  }
}

static bool namesTeam(const Node &node) {
  return node.opcode == Opcode::Cooperate && !node.operands.empty();
}

/// Whether those who run `event` are just the teams that they name.
static bool hasWholeTeams(Trace &trace, const Event &event) {
  bool isMask = Scope(trace.program[event.node].datum) == Scope::Subgroup;
  Event unmasked = event;
  unmasked.guard.mask = 1;
  if (!event.value.isConcrete() ||
      !(isReachedByAll(trace, unmasked) ||
        (isMask && isReachedByWholeSubgroups(trace, unmasked))))
    return false;
  unsigned count = trace.algebra.lanes.size();
  int64_t size = isMask ? trace.getSubgroupSize() : event.value.rest.offset;
  trace.steps += count;
  if (size <= 0 || (!isMask && count % size != 0))
    return !trace.isWholeWorkgroup() && event.guard.mask == 1;
  for (unsigned first = 0; first < count; first += size) {
    auto team =
        llvm::seq<unsigned>(first, std::min<int64_t>(first + size, count));
    uint32_t all = 0, present = 0;
    for (unsigned lane : team) {
      all |= 1U << lane % 32;
      present |= uint32_t(event.guard.mask[lane]) << lane % 32;
    }
    if (!llvm::all_of(team, [&](unsigned lane) {
          return isMask ? !event.guard.mask[lane] ||
                              (event.value.rest[lane] & all) == present
                        : event.guard.mask[lane] == event.guard.mask[first];
        }))
      return false;
  }
  return true;
}

/// The rest of a team may come by another way, or may have ended. So to miss
/// some is no finding.
static void checkTeams(Inquiry &inquiry) {
  const Event *last = nullptr;
  for (const Event &event : inquiry.trace.events) {
    if (event.kind != Event::Kind::Cooperation ||
        !namesTeam(inquiry.program[event.node]))
      continue;
    if (last && last->guard == event.guard && last->value == event.value &&
        last->iteration == event.iteration)
      continue;
    last = &event;
    if (!hasWholeTeams(inquiry.trace, event))
      for (Property property : {Property::Barriers, Property::Initialization})
        inquiry.addGap({property, Goal::elsewhere}, event.node,
                       {Gap::Reason::PartialCooperation});
  }
  for (auto [id, node] : llvm::enumerate(inquiry.program.nodes))
    if (namesTeam(node))
      inquiry.restOn({Property::Barriers, Goal::elsewhere}, id);
}

/// Looks for a case in which `shuffle` reads an invocation that exists and is
/// elsewhere, and the value is used.
static bool reportInactiveSource(Inquiry &inquiry, const Event &shuffle,
                                 Goal goal) {
  LaneTable &lanes = inquiry.algebra.lanes;
  unsigned size = inquiry.trace.getSubgroupSize(), reader = 0;
  Mask idle = shuffle.operands[1].rest;
  auto getSource = [&](Scenario &scenario,
                       unsigned lane) -> std::optional<unsigned> {
    Evaluation source = scenario.evaluate(shuffle.value, lane);
    unsigned other = lane - lane % size + source.number;
    if (!source || source.number < 0 || source.number >= size ||
        other >= lanes.size())
      return std::nullopt;
    return other;
  };
  bool hasTeams = llvm::any_of(inquiry.program.nodes, namesTeam);
  auto mayMeetElsewhere = [&](Scenario &scenario, unsigned lane,
                              unsigned source) {
    return hasTeams &&
           llvm::any_of(inquiry.trace.getEvents(Event::Kind::Shuffle),
                        [&](const Event &other) {
                          return scenario.runs(other, source) != Truth::No &&
                                 scenario.runs(other, lane) != Truth::Yes;
                        });
  };
  auto test = [&](Scenario &scenario) {
    std::vector<bool> isReader(lanes.size());
    for (unsigned lane = lanes.size(); lane-- != 0;) {
      std::optional<unsigned> source =
          idle[lane] ? getSource(scenario, lane) : std::nullopt;
      isReader[lane] = source && scenario.runs(shuffle, lane) == Truth::Yes &&
                       scenario.runs(shuffle, *source) == Truth::No &&
                       !mayMeetElsewhere(scenario, lane, *source);
      reader = isReader[lane] ? lane : reader;
    }
    Mask readers =
        lanes.generate([&](unsigned lane) { return isReader[lane]; });
    return readers == 0 ? Truth::No
                        : inquiry.isUsed(scenario, shuffle, shuffle.results,
                                         readers, &reader);
  };
  std::optional<Example> example =
      inquiry.findExample(shuffle.node, {{&shuffle}, test});
  if (!example)
    return false;
  Scenario &scenario = example->scenario;
  unsigned source = *getSource(scenario, reader);
  Witness witness = {
      Witness::Kind::InactiveLane,
      {makeParty(scenario, shuffle.node, reader),
       makeParty(scenario, shuffle.node, source, Party::Action::Skip)}};
  witness.number = source % size;
  inquiry.report(
      {shuffle.node, std::move(witness), goal, {Gap::Reason::IdleLane}},
      *example);
  return true;
}

/// What a shuffle takes from an idle lane was never written.
static void checkShuffleSources(Inquiry &inquiry) {
  Trace &trace = inquiry.trace;
  const Goal goal = {Property::Initialization, Goal::elsewhere};
  for (auto [id, node] : llvm::enumerate(inquiry.program.nodes))
    if (node.opcode == Opcode::Shuffle) {
      inquiry.restOnPath(goal, id);
      inquiry.restOn(goal, node.operands[1]);
    }
  SmallVector<const Event *> doubtful;
  for (const Event &event : trace.getEvents(Event::Kind::Shuffle))
    if (event.operands[1] != 0 && inquiry.survey.isUsed(event.node))
      doubtful.push_back(&event);
  if (doubtful.empty() || !inquiry.requireValues())
    return;

  inquiry.restOnEach(goal, Opcode::If);
  inquiry.restOnEach(goal, Opcode::Select);
  Garbage garbage;
  for (const Event *event : doubtful) {
    [[maybe_unused]] bool isAdded = garbage.add(
        event->results, event->operands[1].rest, trace.algebra.lanes);
    assert(isAdded && "a shuffle from an idle lane gives a symbol of its own");
  }
  Scenario anyCase(trace, Scenario::Sizes::Unknown);
  if (findArrival(anyCase, garbage, Truth::Unknown).truth == Truth::No)
    return;
  // The shuffles of one reduction fail alike, so one finding is enough.
  if (llvm::none_of(doubtful, [&](const Event *event) {
        return reportInactiveSource(inquiry, *event, goal);
      }))
    inquiry.addGap(goal, doubtful.front()->node, {Gap::Reason::IdleLane});
}

void engine::findInactiveLane(Inquiry &inquiry) {
  if (inquiry.wants(Property::Barriers))
    checkCooperation(inquiry);
  if (inquiry.wants(Property::Initialization))
    checkShuffleSources(inquiry);
  checkTeams(inquiry);
}

//===- Interpreter.cpp - Passes, workgroups and barriers ------------------===//

#include "Interpreter.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace mlir::gpu_validation::engine {

Run execute(const program::Program &program, const Experiment &experiment) {
  assert(experiment.hostValues.size() == program.hostValues.size() &&
         experiment.subgroupSize != 0 && "the experiment is incomplete");
  uint64_t laneCount = 1;
  for (int64_t size : experiment.workgroupSize)
    laneCount = llvm::SaturatingMultiply<uint64_t>(laneCount, size);
  if (laneCount == 0 || laneCount > Experiment::maxInvocations)
    return {{}, /*isComplete=*/false};

  machine::Plan plan(program);
  std::deque<machine::Schedule> schedules;
  if (plan.isTimed)
    machine::Interpreter(plan, experiment, laneCount, schedules).run();
  auto first = std::make_unique<machine::Interpreter>(plan, experiment,
                                                      laneCount, schedules);
  Run run = first->run();
  if (!first->needsSecondPass())
    return run;
  machine::Interpreter second(plan, experiment, laneCount, schedules);
  second.learnFrom(*first);
  first.reset();
  size_t steps = run.steps;
  run = second.run();
  run.steps = std::min(run.steps + steps, experiment.steps);
  return run;
}

namespace machine {

Interpreter::Interpreter(const Plan &plan, const Experiment &experiment,
                         unsigned laneCount, std::deque<Schedule> &schedules)
    : plan(plan), program(plan.program), experiment(experiment),
      laneCount(laneCount), meter(experiment.steps),
      ledger(program, experiment, meter), rows(program.nodes.size()),
      spread(program.nodes.size()), schedules(schedules),
      detectors{{{plan, experiment, meter, Space::Workgroup, laneCount},
                 {plan, experiment, meter, Space::Buffer, laneCount},
                 {plan, experiment, meter, Space::Image, laneCount}}},
      contents(program.objects.size()) {}

void Interpreter::learnFrom(Interpreter &first) {
  isSecondPass = true;
  foreseen = std::move(first.lateRaces);
  // This pass would doubt a race whose own read leads to its write.
  for (const Occurrence &occurrence : first.ledger.getKept())
    if (occurrence.incident.kind == Kind::Race)
      ledger.report(occurrence);
}

Run Interpreter::run() {
  size_t shared = size_t(plan.rowCount) * laneCount;
  size_t count = shared + llvm::count_if(program.nodes, isSharedLeaf);
  if (!meter.allocate(count * sizeof(Value)))
    return {{}, /*isComplete=*/false};
  values.resize(count);
  for (auto [id, node] : llvm::enumerate(program.nodes))
    if (isSharedLeaf(node))
      rows[id] = {&values[shared++], 0};
    else if (node.width != 0)
      rows[id] = {&values[size_t(plan.places[id].row) * laneCount], ~0U};

  for (; group != experiment.groups.size() && !meter.isSpent(); ++group) {
    beginSchedule();
    runGroup();
    endSchedule();
  }
  return {ledger.getIncidents(), !meter.isSpent(), meter.getSteps()};
}

void Interpreter::runGroup() {
  active.resize(laneCount);
  std::iota(active.begin(), active.end(), 0);
  paths.assign(laneCount, {});
  pathsBasis = 0;
  variables = {};

  for (NodeId id = 1; id < program.nodes.size();) {
    const Node &node = program[id];
    if (!meter.spend(active.size() * (1 + node.operands.size() / 8)))
      return;
    if (node.opcode == Opcode::If)
      id = runIf(id);
    else if (node.opcode == Opcode::End)
      id = runEnd(id);
    else
      runNode(id++);
  }
}

void Interpreter::runNode(NodeId id) {
  const Node &node = program[id];
  switch (node.opcode) {
  case Opcode::Constant:
  case Opcode::Default:
  case Opcode::Position:
  case Opcode::HostValue:
  case Opcode::Undefined:
    return runLeaf(id);
  case Opcode::Unknown:
  case Opcode::Opaque:
    return runFunction(id);
  case Opcode::Select:
    return runSelect(id);
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul:
  case Opcode::Shl:
    return node.width == 32 ? runExactArithmetic(id) : runArithmetic(id);
  case Opcode::Elect:
  case Opcode::Ballot:
  case Opcode::Shuffle:
  case Opcode::BroadcastFirst:
  case Opcode::Reduce:
    return runSubgroupOperation(id);
  case Opcode::ClaimLanes:
    return runClaim(id);
  case Opcode::Cooperate:
    if (node.operands.empty())
      checkCooperation(id, Scope(node.datum));
    return;
  case Opcode::Access:
    return runAccess(id);
  case Opcode::Barrier:
    return runBarrier(id);
  case Opcode::Sync:
    return runSync(id);
  case Opcode::Use:
    for (NodeId operand : node.operands)
      for (unsigned lane : active)
        use(rows[operand][lane], id, lane);
    return;
  case Opcode::ForwardStep:
    return runForwardStep(id);
  case Opcode::Unread:
    return runUnread(program.unread[node.datum]);
  case Opcode::Loop:
    passParts(node, id + 1);
    [[fallthrough]];
  case Opcode::Block:
    open(id);
    return;
  case Opcode::Exit:
    return runExit(id);
  case Opcode::Part:
    // Its owner, or an exit to its owner, has set it.
    return;
  default:
    return runArithmetic(id);
  }
}

Occurrence Interpreter::makeIncident(Kind kind, NodeId id, unsigned lane,
                                     Basis basis, int64_t number,
                                     int64_t limit) const {
  return {{kind, {id, lane, group}, {}, {}, number, limit},
          Basis(basis | getBasis(lane)),
          meter.getSteps()};
}

Occurrence Interpreter::makeAbsence(Kind kind, NodeId id, unsigned lane,
                                    unsigned absent) const {
  Occurrence occurrence = makeIncident(kind, id, lane, getBasis(absent));
  occurrence.incident.other = {id, absent, group};
  return occurrence;
}

void Interpreter::runBarrier(NodeId id) {
  const program::Barrier &barrier = program.barriers[program[id].datum];
  if (barrier.waitsFor != Scope::Invocation)
    meter.spend((laneCount - active.size()) / 16);
  if (barrier.waitsFor >= Scope::Workgroup && active.size() != laneCount) {
    if (barrier.half != program::Barrier::Half::Arrival)
      ledger.report(makeAbsence(Kind::DivergentBarrier, id, active.front(),
                                findAbsent(active, 0)));
    for (RaceDetector &detector : detectors)
      detector.restOn(onDoubt);
    stepsBasis |= onDoubt;
    // Those who are absent may yet write what the others go on to read.
    for (auto [object, basis] : llvm::zip_equal(program.objects, contents))
      if (object.space == Space::Workgroup)
        basis |= onDoubt;
    meter.spend(contents.size() / 16);
  }
  for (RaceDetector &detector : detectors)
    detector.passBarrier(barrier, active);
  noteStep(id);
}

void Interpreter::runUnread(const program::Unread &code) {
  using Cause = program::Unread::Cause;
  if (code.isCode()) {
    hasRunUnreadCode = true;
    ambient |= code.mayHoldHazards ? onDoubt : 0;
    for (Space space : {Space::Workgroup, Space::Buffer, Space::Image})
      spaces[size_t(space)] |= code.touches.contains(space) ? onDoubt : 0;
    spaces[size_t(Space::Private)] |= code.touchesPrivate ? onDoubt : 0;
  } else if (code.cause >= Cause::ChosenPointer) {
    // An access that is not followed may have filled a variable.
    for (auto [object, basis] : llvm::zip_equal(program.objects, contents))
      if (object.space == Space::Private ? code.touchesPrivate
                                         : code.touches.contains(object.space))
        basis |= onDoubt;
    meter.spend(contents.size() / 16);
  }
}

void Interpreter::runForwardStep(NodeId id) {
  NodeId operand = program[id].operands[0];
  for (unsigned lane : active) {
    const Value &step = rows[operand][lane];
    int64_t number = step.getSigned(program[operand].width);
    if (number >= 0)
      continue;
    ledger.report(
        makeIncident(Kind::NegativeStep, id, lane, step.getBasis(), number));
    restPathOn(lane, onDoubt, program.nodes.size());
  }
}

} // namespace machine
} // namespace mlir::gpu_validation::engine

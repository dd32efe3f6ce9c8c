//===- Schedules.cpp - Asynchronous accesses and counting barriers --------===//

#include "Interpreter.h"

namespace mlir::gpu_validation::engine::machine {

void Interpreter::beginSchedule() {
  Schedule *schedule = group < schedules.size() ? &schedules[group] : nullptr;
  for (RaceDetector &detector : detectors) {
    detector.beginGroup(group, schedule ? &schedule->timeline : nullptr);
    // Only a counting barrier lets a later step order an earlier access.
    if (schedule && plan.hasCountingBarriers)
      detector.restOn(schedule->basis);
  }
  if (!plan.hasCountingBarriers)
    return;
  // The invocations step together here, so a consumer may read too early.
  for (auto [id, object] : llvm::enumerate(program.objects))
    if (object.space != Space::Private && plan.usages[id].isWritten)
      contents[id] |= onDoubt;
}

void Interpreter::noteStep(NodeId id) {
  if (!isScouting())
    return;
  meter.allocate(sizeof(Step) + (active.size() * sizeof(Step::Turn)));
  Step &step = steps.emplace_back(Step{id});
  for (unsigned lane : active) {
    std::array<int64_t, 2> numbers = {};
    for (auto [number, operand] : llvm::zip(numbers, program[id].operands))
      if (operand != noNode)
        number = rows[operand][lane].number;
    step.turns.push_back({lane, uint32_t(numbers[0]), int32_t(numbers[1])});
  }
}

void Interpreter::runSync(NodeId id) {
  Basis basis = 0;
  for (NodeId operand : program[id].operands)
    if (operand != noNode)
      for (unsigned lane : active)
        basis |= rows[operand][lane].getBasis();
  stepsBasis |= basis;
  for (RaceDetector &detector : detectors) {
    detector.passSync();
    detector.restOn(basis);
  }
  noteStep(id);
}

void Interpreter::endSchedule() {
  if (isScouting())
    schedules.push_back({Timeline(program, std::exchange(steps, {}), laneCount,
                                  experiment.subgroupSize, Trust::Hardware),
                         Basis(stepsBasis | ambient), !meter.isSpent()});
  if (!plan.isTimed || !schedules[group].isComplete)
    return;
  const Schedule &schedule = schedules[group];
  if (const auto &deadlock = schedule.timeline.deadlock) {
    bool lacksArrivals = deadlock->missingArrivals != 0;
    ledger.report(makeIncident(
        lacksArrivals ? Kind::MissingArrivals : Kind::MissingBytes,
        deadlock->node, deadlock->lane, schedule.basis,
        lacksArrivals ? deadlock->missingArrivals : deadlock->missingBytes,
        deadlock->arrivals));
  }
}

} // namespace mlir::gpu_validation::engine::machine

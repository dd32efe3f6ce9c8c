//===- Deadlock.cpp - Barriers whose phase never ends ---------------------===//
//
// This proves that none does. The witness of one that does comes from a run on
// plain numbers, in PlainFaults.cpp.
//
//===----------------------------------------------------------------------===//

#include "Engine/Prove/Overlap.h"
#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Another write to the bytes of an mbarrier destroys it, even with no race. So
/// each must come before the first step of any counting barrier, or after the
/// last.
static void checkOverwrites(Inquiry &inquiry, Goal goal) {
  Trace &trace = inquiry.trace;
  const Program &program = inquiry.program;
  auto getStep = [&](const Event &event) -> const program::Sync & {
    return program.syncs[program[event.node].datum];
  };
  SmallVector<const Event *> steps, starts;
  for (const Event &event : trace.getEvents(Event::Kind::Sync)) {
    if (getStep(event).usesBarrier())
      steps.push_back(&event);
    if (getStep(event).kind == program::Sync::Kind::Initialize)
      starts.push_back(&event);
  }
  for (const Event *start : starts) {
    Range barrier = trace.algebra.getRange(start->value, start->guard.mask);
    for (uint32_t index : trace.histories[getStep(*start).object]) {
      const Event &write = trace.events[index];
      ++trace.steps;
      if (write.kind != Event::Kind::Access || &write < steps.front() ||
          &write > steps.back() || llvm::any_of(starts, [&](const Event *each) {
            return program[each->node].origin == program[write.node].origin;
          }))
        continue;
      auto [first, bytes] = getStretch(trace, write);
      Range range = trace.algebra.getRange(first, write.guard.mask);
      if (range.low < barrier.high + 8 &&
          barrier.low < addBounds(range.high, bytes))
        inquiry.addGap(goal, write.node, {Gap::Reason::UnknownPhases});
    }
  }
}

void engine::findDeadlock(Inquiry &inquiry) {
  const Goal goal = {Property::Barriers};
  if (!inquiry.survey.hasCountingBarriers || !inquiry.wants(goal.property))
    return;
  const Program &program = inquiry.program;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (node.opcode != Opcode::Sync)
      continue;
    inquiry.restOn(goal, id);
    inquiry.restOnWorkgroupSize(goal, id);
    // An mbarrier counts only as long as nothing else writes its bytes.
    if (const program::Sync &sync = program.syncs[node.datum];
        sync.kind == program::Sync::Kind::Initialize)
      inquiry.leanOn(goal, {Property::WorkgroupRaces, sync.object}, id);
  }
  if (const Phases &phases = inquiry.study.getPhases();
      phases.obstacle != noNode)
    inquiry.addGap(goal, phases.obstacle, {phases.reason});
  else
    checkOverwrites(inquiry, goal);
}

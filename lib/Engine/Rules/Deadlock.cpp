//===- Deadlock.cpp - Barriers whose phase never ends ---------------------===//
//
// This proves that none does. The witness of one that does comes from a run on
// plain numbers, in PlainFaults.cpp.
//
//===----------------------------------------------------------------------===//

#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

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
}

//===- UnorderedAtomic.cpp - Atomics that need a barrier all the same -----===//
//
// Atomics do not race. But a counter that is cleared or read while others add
// to it gives a result that depends on timing, which is seldom what is meant.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Prove/Overlap.h"
#include "RaceWitness.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether the end of a loop around `access` depends on its object.
static bool isInWaitingLoop(Inquiry &inquiry, const Event &access) {
  const Program &program = inquiry.program;
  for (NodeId owner = inquiry.survey.getParent(access.node); owner != noNode;
       owner = inquiry.survey.getParent(owner))
    if (program[owner].opcode == Opcode::Loop &&
        llvm::any_of(inquiry.survey.getLoop(owner).testedReads,
                     [&](NodeId read) {
                       return program.getAccess(program[read]).object ==
                              inquiry.trace.getAccess(access).object;
                     }))
      return true;
  return false;
}

static void checkAtomics(Inquiry &inquiry, const Event &earlier,
                         const Event &later) {
  Trace &trace = inquiry.trace;
  bool isLaterUpdate =
      trace.getAccess(later).kind == Access::Kind::AtomicUpdate;
  const Event &update = isLaterUpdate ? later : earlier;
  const Event &other = isLaterUpdate ? earlier : later;
  Access::Kind kind = trace.getAccess(other).kind;
  bool isUsedLoad = kind == Access::Kind::AtomicRead &&
                    inquiry.program[other.node + 1].opcode == Opcode::Part;
  if (trace.getAccess(update).kind != Access::Kind::AtomicUpdate ||
      (kind != Access::Kind::AtomicWrite && !isUsedLoad) ||
      policy::toleratesTiming(trace, other, update) ||
      isInWaitingLoop(inquiry, other) ||
      !Overlap(trace, earlier, later, Level::Workgroup).mayMeet(1))
    return;
  Ordering ordering(trace, trace.getObject(later).space);
  Conflict conflict = {earlier, later};
  conflict.isOfAtomics = true;
  reportRace(inquiry, ordering, conflict);
}

void engine::findUnorderedAtomic(Inquiry &inquiry) {
  Trace &trace = inquiry.trace;
  if (inquiry.survey.hasCountingBarriers)
    return;
  // The atomics since the last barrier at which anyone waits, one of each node.
  SmallVector<const Event *> recent;
  llvm::DenseSet<std::pair<NodeId, NodeId>> seen;
  for (const Event &event : trace.events) {
    const Node &node = inquiry.program[event.node];
    if (event.kind == Event::Kind::Unread ||
        (event.kind == Event::Kind::Barrier &&
         inquiry.program.barriers[node.datum].waitsFor !=
             program::Scope::Invocation))
      recent.clear();
    if (event.kind != Event::Kind::Access || !trace.getAccess(event).isAtomic())
      continue;
    for (const Event *earlier : recent)
      if (&trace.getObject(*earlier) == &trace.getObject(event) &&
          inquiry.maySearch(event.node) &&
          seen.insert({earlier->node, event.node}).second)
        checkAtomics(inquiry, *earlier, event);
    if (recent.size() != budget::recentAtomics &&
        llvm::none_of(recent, [&](const Event *earlier) {
          return earlier->node == event.node;
        }))
      recent.push_back(&event);
  }
}

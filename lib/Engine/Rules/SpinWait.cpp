//===- SpinWait.cpp - Loops that only another workgroup can end -----------===//
//
// No device promises that a workgroup runs while another waits for it (Sorensen
// and others, "Specifying and Testing GPU Workgroup Progress Models", 2021).
//
//===----------------------------------------------------------------------===//

#include "Engine/Prove/Overlap.h"
#include "Inquiry.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Calls `visit` for the nodes in `loop` that one iteration computes `root`
/// from, and looks past those for which it returns true.
static void walkInputs(Survey &survey, NodeId loop, ArrayRef<NodeId> roots,
                       llvm::function_ref<bool(NodeId)> visit) {
  const Program &program = survey.program;
  SmallVector<NodeId> pending(roots);
  llvm::DenseSet<NodeId> seen;
  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    if (id <= loop || !seen.insert(id).second || !visit(id))
      continue;
    const Node &node = program[id];
    if (node.opcode != Opcode::Part)
      llvm::append_range(pending, node.operands);
    else if (program[node.operands.front()].opcode == Opcode::Block)
      survey.forEachSource(node, [&](NodeId from) { pending.push_back(from); });
  }
}

/// Whether the next value of `part` may be its present one, and whether it may
/// be that plus or minus something.
static std::pair<bool, bool> getChanges(Survey &survey, NodeId loop,
                                        NodeId part) {
  const Program &program = survey.program;
  SmallVector<NodeId> nexts;
  for (NodeId exit : survey.getExits(loop))
    nexts.push_back(program[exit].operands[program[part].datum]);
  bool stays = false, counts = false;
  walkInputs(survey, loop, nexts, [&](NodeId id) {
    const Node &node = program[id];
    stays |= id == part;
    counts |= (node.opcode == Opcode::Add || node.opcode == Opcode::Sub) &&
              llvm::is_contained(node.operands, part);
    return node.opcode == Opcode::Part || node.opcode == Opcode::Select;
  });
  return {stays, counts};
}

/// The read that `loop` repeats until another workgroup writes, or none.
static NodeId findPoll(Inquiry &inquiry, NodeId loop) {
  const Program &program = inquiry.program;
  const LoopSurvey &survey = inquiry.survey.getLoop(loop);
  NodeId poll = noNode;
  // The parts of the loop that move the poll.
  llvm::DenseSet<NodeId> inAddress;
  for (NodeId read : survey.testedReads) {
    const Access &access = program.getAccess(program[read]);
    AccessOperands operands(program[read], access);
    if (!isResource(program.objects[access.object].space) ||
        !inquiry.survey.isWritten(access.object))
      continue;
    // A loop that changes what it tests can end by itself.
    bool onlyReads = !access.writes() ||
                     (access.kind == Access::Kind::AtomicUpdate &&
                      llvm::all_of(operands.getValues(), [&](NodeId value) {
                        return program[value].opcode == Opcode::Constant &&
                               program[value].datum == 0;
                      }));
    if (!onlyReads || (!access.isAtomic() &&
                       llvm::is_contained(survey.written, access.object)))
      return noNode;
    bool mayRepeat = true;
    llvm::DenseSet<NodeId> parts;
    walkInputs(inquiry.survey, loop, operands.getAddress(), [&](NodeId id) {
      const Node &node = program[id];
      if (node.opcode == Opcode::Part && node.operands.front() == loop) {
        parts.insert(id);
        mayRepeat &=
            access.isAtomic() && getChanges(inquiry.survey, loop, id).first;
      } else if (node.opcode == Opcode::Part) {
        mayRepeat &= program[node.operands.front()].opcode != Opcode::Access;
      }
      return true;
    });
    if (mayRepeat) {
      poll = read;
      inAddress.insert_range(parts);
    }
  }
  // Any other counter that is tested is a fallback.
  for (const LoopSurvey::Part &part : survey.parts)
    if (poll != noNode && part.isTested && !inAddress.contains(part.node) &&
        getChanges(inquiry.survey, loop, part.node).second)
      return noNode;
  return poll;
}

/// Whether `poll` reads a slot of its own workgroup, which that workgroup
/// writes.
static bool isOwnSlot(Inquiry &inquiry, NodeId poll) {
  auto accesses = inquiry.trace.getEvents(Event::Kind::Access);
  auto read = llvm::find_if(
      accesses, [&](const Event &event) { return event.node == poll; });
  Trace &trace = inquiry.trace;
  return read != accesses.end() && read->value.dependsOn(FromGroup) &&
         llvm::any_of(accesses, [&](const Event &write) {
           return write.node != poll && trace.getAccess(write).writes() &&
                  &trace.getObject(write) == &trace.getObject(*read) &&
                  write.value == read->value;
         });
}

/// Whether some write of the kernel may touch what `poll` reads.
static bool mayBeWritten(Inquiry &inquiry, NodeId poll) {
  Trace &trace = inquiry.trace;
  auto accesses = trace.getEvents(Event::Kind::Access);
  auto read = llvm::find_if(
      accesses, [&](const Event &event) { return event.node == poll; });
  return read != accesses.end() &&
         llvm::any_of(accesses, [&](const Event &write) {
           return write.node != poll && trace.getAccess(write).writes() &&
                  &trace.getObject(write) == &trace.getObject(*read) &&
                  Overlap(trace, *read, write, Level::Dispatch).mayMeet(0);
         });
}

void engine::findSpinWait(Inquiry &inquiry) {
  if (llvm::all_of(inquiry.trace.dispatch.groups,
                   [](std::optional<int64_t> count) { return count == 1; }))
    return;
  llvm::DenseSet<NodeId> seen;
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Loop)) {
    if (!seen.insert(event.node).second)
      continue;
    NodeId poll = findPoll(inquiry, event.node);
    if (poll == noNode || isOwnSlot(inquiry, poll) ||
        !mayBeWritten(inquiry, poll))
      continue;
    Witness witness = {Witness::Kind::SpinWait};
    witness.variable = getVariable(
        inquiry.program, inquiry.program.getAccess(inquiry.program[poll]));
    witness.hints = {inquiry.makeHint(Hint::Kind::Poll, poll)};
    inquiry.report({event.node, std::move(witness)}, Certainty::Possible);
  }
}

//===- ControlFlow.cpp - Branches, exits and loops ------------------------===//

#include "Interpreter.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine::machine {

Interpreter::Frame &Interpreter::open(NodeId id) {
  if (depth == frames.size()) {
    meter.allocate(laneCount * sizeof(unsigned));
    frames.emplace_back();
  }
  Frame &frame = frames[depth++];
  frame.owner = id;
  frame.waiting.clear();
  return frame;
}

void Interpreter::restPathOn(unsigned lane, Basis basis, NodeId end) {
  Path &path = paths[lane];
  path.basis |= basis;
  pathsBasis |= basis;
  for (auto [bit, last] : llvm::enumerate(path.ends))
    if ((basis >> bit & 1) != 0)
      last = std::max(last, end);
}

/// A branch decides which of the stores and barriers of `block` run, and that
/// is felt after its end.
void Interpreter::restEffectsOn(NodeId block, Basis basis) {
  for (NodeId id = block; id <= program[block].datum; ++id) {
    const Node &node = program[id];
    if (node.opcode == Opcode::Block) {
      if ((basis & ~spread[id]) == 0)
        id = node.datum;
      else
        spread[id] |= basis;
    } else if (node.opcode == Opcode::Access) {
      if (const Access &access = program.getAccess(node); access.writes())
        contents[access.object] |= basis;
    } else if (node.opcode == Opcode::Barrier || node.opcode == Opcode::Sync) {
      stepsBasis |= basis;
      for (RaceDetector &detector : detectors)
        detector.restOn(basis);
    } else if (node.opcode == Opcode::Unread &&
               program.unread[node.datum].isCode()) {
      ambient |= basis;
    }
  }
}

NodeId Interpreter::runIf(NodeId id) {
  Row conditions = rows[program[id].operands[0]];
  NodeId join = plan.places[id].join;
  std::vector<unsigned> &waiting = open(id).waiting;
  Basis all = 0;
  size_t taken = 0;
  for (unsigned lane : active) {
    const Value &condition = conditions[lane];
    if (Basis basis = condition.getBasis()) {
      use(condition, id, lane);
      restPathOn(lane, basis, program[join].datum);
      all |= basis;
    }
    if (condition.number != 0)
      active[taken++] = lane;
    else
      waiting.push_back(lane);
  }
  active.resize(taken);
  if (all != 0)
    restEffectsOn(join, all);
  return taken == 0 ? program[id].datum : id + 1;
}

void Interpreter::passParts(const Node &from, NodeId firstPart) {
  size_t count = from.operands.size();
  if (count == 0)
    return;
  // The parts may share rows with the operands, so all are read first.
  llvm::SmallVector<Value, 16> passed(count);
  for (unsigned lane : active) {
    for (size_t part = 0; part != count; ++part)
      passed[part] = rows[from.operands[part]][lane];
    for (size_t part = 0; part != count; ++part) {
      restOn(passed[part], paths[lane].basis);
      rows[firstPart + part][lane] = passed[part];
    }
  }
}

/// Ends the invocations that start an iteration just as they did the last.
void Interpreter::endEndlessLanes(const Node &exit) {
  NodeId loop = exit.datum;
  auto [entry, isNew] = loops.try_emplace(loop);
  if (isNew) {
    meter.spend(program[loop].datum - loop);
    entry->second = plan.findDecidingParts(loop);
  }
  const std::optional<llvm::SmallVector<unsigned>> &parts = entry->second;
  if (!parts)
    return;
  llvm::erase_if(active, [&](unsigned lane) {
    Basis basis = 0;
    for (unsigned part : *parts) {
      const Value &next = rows[exit.operands[part]][lane];
      unsigned width = program[loop + 1 + part].width;
      if (next.getBits(width) != rows[loop + 1 + part][lane].getBits(width))
        return false;
      basis |= next.getBasis();
    }
    ledger.report(makeIncident(Kind::EndlessLoop, loop, lane, basis));
    restPathOn(lane, onDoubt, program.nodes.size());
    restEffectsOn(frames.front().owner, onDoubt);
    return true;
  });
}

void Interpreter::runExit(NodeId id) {
  const Node &exit = program[id], &target = program[exit.datum];
  bool isLoop = target.opcode == Opcode::Loop;
  if (isLoop)
    endEndlessLanes(exit);
  passParts(exit, (isLoop ? exit.datum : target.datum) + 1);

  auto &waiting = frames[plan.places[exit.datum].depth].waiting;
  if (waiting.empty()) {
    std::swap(waiting, active);
    return;
  }
  scratch.resize(waiting.size() + active.size());
  std::merge(waiting.begin(), waiting.end(), active.begin(), active.end(),
             scratch.begin());
  std::swap(waiting, scratch);
  active.clear();
}

NodeId Interpreter::runEnd(NodeId id) {
  Frame &frame = frames[depth - 1];
  std::swap(active, frame.waiting);
  if (!active.empty() && program[frame.owner].opcode == Opcode::Loop)
    return frame.owner + 1;
  if (--depth == 0)
    return program.nodes.size();
  if (active.empty())
    return program[frames[depth - 1].owner].datum;

  if (pathsBasis != 0 && plan.places[frame.owner].join == frame.owner)
    for (unsigned lane : active)
      for (auto [bit, end] : llvm::enumerate(paths[lane].ends))
        if (end == id) {
          paths[lane].basis &= ~(1 << bit);
          end = noNode;
        }
  return id + 1;
}

} // namespace mlir::gpu_validation::engine::machine

//===- Plan.cpp - Nesting, lifetimes and what ends a loop -----------------===//

#include "Plan.h"
#include "Engine/Time/Flight.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <queue>

namespace mlir::gpu_validation::engine::machine {

bool isSharedLeaf(const Node &node) {
  using program::Position;
  if (node.opcode != Opcode::Position)
    return isLeaf(node.opcode);
  auto position = Position(node.datum);
  return position > Position::LocalZ && position != Position::Subgroup &&
         position != Position::Lane;
}

Plan::Plan(const Program &program)
    : program(program), places(program.nodes.size()),
      usages(program.objects.size()), isTimed(engine::isTimed(program)),
      hasCountingBarriers(engine::hasCountingBarriers(program)) {
  findJoins();
  assignRows();
  findUsages();
}

void Plan::findJoins() {
  // For each body, the outermost target of the exits in it.
  std::vector<NodeId> reach(places.size(), UINT32_MAX);
  NodeId open = noNode;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    places[id].parent = open;
    places[id].depth = open == noNode ? 0 : places[open].depth + 1;
    if (opensBody(node.opcode)) {
      open = id;
    } else if (node.opcode == Opcode::Exit) {
      reach[open] = std::min<NodeId>(reach[open], node.datum);
    } else if (node.opcode == Opcode::End) {
      open = places[open].parent;
      reach[open] = std::min(reach[open], reach[node.datum]);
    }
  }
  for (auto [id, node] : llvm::enumerate(program.nodes))
    places[id].join = node.opcode == Opcode::Block && reach[id] >= id
                          ? NodeId(id)
                          : places[places[id].parent].join;
}

void Plan::assignRows() {
  std::vector<NodeId> lastUse(places.size());
  llvm::SmallVector<NodeId> loops;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    // A value from outside a loop is needed again in the next iteration.
    for (NodeId operand : node.operands) {
      const NodeId *loop = llvm::upper_bound(loops, operand);
      lastUse[operand] = std::max<NodeId>(
          lastUse[operand], loop == loops.end() ? id : program[*loop].datum);
    }
    if (node.opcode == Opcode::Loop)
      loops.push_back(id);
    else if (node.opcode == Opcode::End && !loops.empty() &&
             loops.back() == node.datum)
      loops.pop_back();
    else if (node.opcode == Opcode::Part &&
             program[node.operands[0]].opcode == Opcode::Loop)
      lastUse[id] = program[node.operands[0]].datum;
  }

  using Lease = std::pair<NodeId, uint32_t>;
  std::priority_queue<Lease, std::vector<Lease>, std::greater<>> leases;
  llvm::SmallVector<uint32_t> spare;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    // Parts are written together, while their owner still reads its operands.
    while (node.opcode != Opcode::Part && !leases.empty() &&
           leases.top().first < id) {
      spare.push_back(leases.top().second);
      leases.pop();
    }
    if (node.width == 0 || isSharedLeaf(node))
      continue;
    places[id].row = spare.empty() ? rowCount++ : spare.pop_back_val();
    leases.emplace(lastUse[id], places[id].row);
  }
}

void Plan::findUsages() {
  for (const Node &node : program.nodes) {
    if (node.opcode == Opcode::Access) {
      const Access &access = program.getAccess(node);
      usages[access.object].isWritten |= access.writes();
      usages[access.object].hasPrivateAccess |= access.isPrivate;
      usages[access.object].lingers |=
          access.isAsynchronous() || access.usesAsyncProxy;
    } else if (node.opcode == Opcode::Barrier) {
      hasSubgroupBarrier |=
          program.barriers[node.datum].waitsFor == Scope::Subgroup;
    }
  }
}

/// Whether a read of `id` may find something else when it is made again.
static bool mayChange(const Plan &plan, program::ObjectId id) {
  const Program &program = plan.program;
  const program::Object &object = program.objects[id];
  if (plan.usages[id].isWritten || object.isExposed)
    return true;
  return llvm::any_of(program.unread, [&](const program::Unread &code) {
    return code.touches.contains(object.space);
  });
}

std::optional<llvm::SmallVector<unsigned>>
Plan::findDecidingParts(NodeId loop) const {
  // A needed value has a say. For a needed exit or body, it matters whether it
  // is reached.
  llvm::DenseSet<NodeId> needed;
  llvm::SmallVector<NodeId> pending;
  auto need = [&](NodeId id) {
    if (id >= loop && needed.insert(id).second)
      pending.push_back(id);
  };
  llvm::DenseMap<NodeId, llvm::SmallVector<NodeId, 2>> exits;
  for (NodeId id = loop; id != program[loop].datum; ++id) {
    if (program[id].opcode != Opcode::Exit)
      continue;
    if (program[id].datum < loop)
      need(id);
    else
      exits[program[id].datum].push_back(id);
  }

  llvm::SmallVector<unsigned> parts;
  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    const Node &node = program[id];
    switch (node.opcode) {
    case Opcode::If:
      need(node.operands[0]);
      [[fallthrough]];
    case Opcode::Block:
    case Opcode::Loop:
    case Opcode::Exit:
      need(places[id].parent);
      llvm::for_each(exits[id], need);
      break;
    case Opcode::Part: {
      NodeId owner = node.operands[0];
      need(owner);
      for (NodeId exit : exits[owner])
        need(program[exit].operands[node.datum]);
      if (program[owner].opcode == Opcode::Loop)
        need(program[owner].operands[node.datum]);
      if (owner == loop)
        parts.push_back(node.datum);
      break;
    }
    case Opcode::Access:
      if (mayChange(*this, program.getAccess(node).object))
        return std::nullopt;
      llvm::for_each(node.operands, need);
      break;
    default:
      if (!isPure(node.opcode) && !isLeaf(node.opcode))
        return std::nullopt;
      llvm::for_each(node.operands, need);
    }
  }
  return parts;
}

} // namespace mlir::gpu_validation::engine::machine

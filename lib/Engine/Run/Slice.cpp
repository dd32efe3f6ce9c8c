//===- Slice.cpp - The part of a program that most proofs need ------------===//

#include "Slice.h"
#include "Survey.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether some rule looks at `node` itself.
static bool isSeed(const Survey &survey, const Node &node) {
  const Program &program = survey.program;
  if (llvm::is_contained({Opcode::Access, Opcode::Barrier, Opcode::Sync,
                          Opcode::ClaimLanes, Opcode::Cooperate,
                          Opcode::ForwardStep, Opcode::Unread, Opcode::Loop},
                         node.opcode))
    return true;
  if (node.opcode >= Opcode::Shl && node.opcode <= Opcode::ShrS &&
      survey.countsLanes(node.operands[1]))
    return true;
  if (isDivision(node.opcode)) {
    if (needsNonNegativeOperands(node))
      return true;
    const Node &divisor = program[node.operands[1]];
    if (divisor.opcode != Opcode::Constant ||
        static_cast<uint32_t>(divisor.datum) == 0)
      return true;
  }
  return llvm::any_of(node.operands,
                      [&](NodeId id) { return program[id].isIndex; }) &&
         readsHighBits(program, node);
}

Slice::Slice(const Survey &survey)
    : nodes(survey.program.nodes.size()),
      followed(survey.program.objects.size()) {
  const Program &program = survey.program;
  SmallVector<NodeId> seeds, reads;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (isSeed(survey, node))
      seeds.push_back(id);
    // These always run, but what they exchange is often of no interest.
    if (node.opcode == Opcode::Shuffle)
      seeds.push_back(node.operands[1]);
    if (node.opcode == Opcode::Shuffle || node.opcode == Opcode::Ballot)
      seeds.push_back(survey.getParent(id));
  }
  for (const program::Object &object : program.objects)
    seeds.push_back(object.bytes);
  add(survey, std::move(seeds), /*followsWorkgroup=*/false);
  core = nodes;

  for (NodeId id : core.set_bits())
    if (program[id].opcode == Opcode::Part &&
        program[program[id].operands.front()].opcode == Opcode::Access) {
      nodes.reset(id);
      reads.push_back(id);
    }
  add(survey, std::move(reads), /*followsWorkgroup=*/true);
}

/// Adds the `pending` nodes, with all that they depend on.
void Slice::add(const Survey &survey, SmallVector<NodeId> pending,
                bool followsWorkgroup) {
  const Program &program = survey.program;
  auto need = [&](NodeId id) {
    if (!nodes[id])
      pending.push_back(id);
  };
  auto follow = [&](ObjectId object) {
    Space space = program.objects[object].space;
    if (followed[object] ||
        !(space == Space::Private || survey.data.holdsIndices(object) ||
          (space == Space::Workgroup && followsWorkgroup)))
      return;
    followed.set(object);
    // Other data may share a buffer with its counter.
    for (NodeId write : survey.getWrites(object))
      if (!isResource(space) || drawsTicket(program.getAccess(program[write])))
        llvm::for_each(program[write].operands, need);
  };
  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    if (nodes[id])
      continue;
    nodes.set(id);
    const Node &node = program[id];
    need(survey.getParent(id));
    switch (node.opcode) {
    case Opcode::Access:
      llvm::for_each(AccessOperands(node, program.getAccess(node)).getAddress(),
                     need);
      break;
    case Opcode::Block:
    case Opcode::Loop:
      llvm::for_each(survey.getExits(id), need);
      break;
    case Opcode::Exit:
    case Opcode::Unread:
      break;
    case Opcode::Part: {
      const Node &owner = program[node.operands.front()];
      need(node.operands.front());
      if (owner.opcode == Opcode::Access)
        follow(program.getAccess(owner).object);
      else
        survey.forEachSource(node, need);
      break;
    }
    default:
      if (const Divider *divider = survey.getDivider(id)) {
        for (NodeId input :
             {divider->dividend, divider->multiplier, divider->shift})
          need(input);
        llvm::for_each(divider->divisors, need);
      } else {
        llvm::for_each(node.operands, need);
      }
    }
  }
}

void Slice::findEscapes(const Survey &survey) {
  const Program &program = survey.program;
  SmallVector<NodeId> pending;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (node.opcode == Opcode::Access) {
      const Access &access = program.getAccess(node);
      if (!followed[access.object] ||
          isResource(program.objects[access.object].space))
        llvm::append_range(pending, AccessOperands(node, access).getValues());
    } else if (node.opcode == Opcode::Unread) {
      llvm::append_range(pending, node.operands);
    } else if (!nodes[id]) {
      pending.push_back(id);
    }
  }
  escapes.resize(nodes.size());
  llvm::BitVector leaks(followed.size());
  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    if (escapes[id])
      continue;
    escapes.set(id);
    const Node &node = program[id];
    if (node.opcode != Opcode::Part) {
      llvm::append_range(pending, node.operands);
    } else if (const Node &owner = program[node.operands.front()];
               owner.opcode != Opcode::Access) {
      survey.forEachSource(node, [&](NodeId from) { pending.push_back(from); });
    } else if (ObjectId object = program.getAccess(owner).object;
               !leaks[object]) {
      leaks.set(object);
      for (NodeId write : survey.getWrites(object))
        llvm::append_range(
            pending,
            AccessOperands(program[write], program.getAccess(program[write]))
                .getValues());
    }
  }
}

bool Slice::hasAllUses(const Survey &survey, NodeId read) {
  if (escapes.empty())
    findEscapes(survey);
  for (NodeId id = read + 1; survey.program[id].opcode == Opcode::Part; ++id)
    if (escapes[id])
      return false;
  return true;
}

//===- Survey.cpp - The structure of a program, and its slice -------------===//

#include "Survey.h"
#include "Engine/Time/Flight.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

bool engine::isReset(const Program &program, const Node &node) {
  return node.opcode == Opcode::Access && node.operands.size() == 1 &&
         program[node.operands.front()].opcode == Opcode::Undefined &&
         program[node.operands.front()].datum == program.getAccess(node).object;
}

bool engine::readsHighBits(const Program &program, const Node &node) {
  if (node.opcode == Opcode::RemU || node.opcode == Opcode::ModS) {
    const Node &divisor = program[node.operands[1]];
    return divisor.opcode != Opcode::Constant ||
           !llvm::isPowerOf2_64(divisor.datum);
  }
  return llvm::is_contained(
      {Opcode::DivU, Opcode::DivS, Opcode::RemS, Opcode::ShrU, Opcode::ShrS,
       Opcode::MinU, Opcode::MinS, Opcode::MaxU, Opcode::MaxS, Opcode::Equal,
       Opcode::LessU, Opcode::LessS, Opcode::ExtendU, Opcode::ExtendS},
      node.opcode);
}

bool engine::usesOtherLanes(const Node &node) {
  return llvm::is_contained({Opcode::Elect, Opcode::Ballot, Opcode::Shuffle,
                             Opcode::BroadcastFirst, Opcode::Reduce},
                            node.opcode);
}

Survey::Survey(const Program &program)
    : program(program),
      hasCountingBarriers(engine::hasCountingBarriers(program)),
      parents(program.nodes.size()),
      reaches(program.nodes.size(), program.nodes.size()), departures(reaches),
      accesses(program.objects.size()), writes(program.objects.size()),
      partBytes(program.objects.size()), used(program.nodes.size()),
      usedAgain(used), constant(program.nodes.size()),
      ofLanes(program.nodes.size()), slice(program.nodes.size()),
      followed(program.objects.size()) {
  NodeId parent = noNode;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    parents[id] = parent;
    noteOperands(id);
    switch (node.opcode) {
    case Opcode::If:
    case Opcode::Block:
    case Opcode::Loop:
      parent = id;
      break;
    case Opcode::Exit:
      exits[node.datum].push_back(id);
      // The exit that follows a loop never runs. It counts all the same, since
      // a loop that never ends keeps its lanes from the code after it.
      reaches[parent] = std::min<NodeId>(reaches[parent], node.datum);
      if (const Node &before = program[id - 1];
          before.opcode != Opcode::End ||
          program[before.datum].opcode != Opcode::Loop)
        departures[parent] = std::min<NodeId>(departures[parent], node.datum);
      break;
    case Opcode::End:
      parent = parents[parent];
      reaches[parent] = std::min(reaches[parent], reaches[node.datum]);
      departures[parent] = std::min(departures[parent], departures[node.datum]);
      break;
    case Opcode::Access: {
      const Access &access = program.getAccess(node);
      if (access.writes()) {
        writes[access.object].push_back(id);
        writesAlias |= program.objects[access.object].mayAlias;
      }
      uint32_t &bytes = partBytes[access.object];
      bool agrees =
          accesses[access.object].empty() || bytes == access.partBytes;
      bytes = agrees ? access.partBytes : 0;
      accesses[access.object].push_back(id);
      break;
    }
    default:
      break;
    }
  }
  data = DataSurvey(*this);
  findDividers();
  takeSlice();
}

void Survey::noteOperands(NodeId id) {
  const Node &node = program[id];
  auto isSize = [&](NodeId operand) {
    return getAxis(program[operand], program::Position::SizeX).has_value();
  };
  bool isComputed = !node.operands.empty() && node.opcode != Opcode::Access &&
                    node.opcode != Opcode::Loop;
  constant[id] =
      node.opcode == Opcode::Constant || isSize(id) ||
      (isComputed && llvm::all_of(node.operands, [&](NodeId operand) {
         return constant.test(operand);
       }));
  ofLanes[id] =
      node.opcode == Opcode::Position &&
      program::Position(node.datum) >= program::Position::SubgroupSize;
  for (NodeId operand : node.operands) {
    usedAgain[operand] = used[operand];
    used.set(operand);
    if (ofLanes[operand] && isPure(node.opcode))
      ofLanes.set(id);
    if (auto axis = getAxis(program[operand], program::Position::GroupX)) {
      groupsRead[*axis] = true;
      groupsNamed[*axis] |=
          node.opcode != Opcode::Mul || llvm::none_of(node.operands, isSize);
    }
  }
}

bool Survey::mayChange(ObjectId id) const {
  const program::Object &object = program.objects[id];
  return (object.space == Space::Workgroup || isResource(object.space)) &&
         (isWritten(id) || mayBeOverwritten(id));
}

bool Survey::isBehindPointer(ObjectId id) const {
  const program::Object &object = program.objects[id];
  const Node &size = program[object.bytes];
  return object.space == Space::Buffer && !object.binding &&
         size.opcode == Opcode::HostValue &&
         program.hostValues[size.datum].kind == program::HostValue::Kind::Bytes;
}

ArrayRef<NodeId> Survey::getExits(NodeId target) const {
  auto found = exits.find(target);
  return found == exits.end() ? ArrayRef<NodeId>() : found->second;
}

void Survey::forEachSource(const Node &part,
                           llvm::function_ref<void(NodeId)> visit) const {
  NodeId owner = part.operands.front();
  if (program[owner].opcode == Opcode::Loop)
    visit(program[owner].operands[part.datum]);
  for (NodeId exit : getExits(owner))
    visit(program[exit].operands[part.datum]);
}

/// Whether some rule looks at `node` itself.
bool Survey::isSeed(const Node &node) const {
  if (llvm::is_contained({Opcode::Access, Opcode::Barrier, Opcode::Sync,
                          Opcode::ClaimLanes, Opcode::Cooperate,
                          Opcode::ForwardStep, Opcode::Unread, Opcode::Loop},
                         node.opcode))
    return true;
  if (node.opcode >= Opcode::Shl && node.opcode <= Opcode::ShrS &&
      ofLanes[node.operands[1]])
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

void Survey::takeSlice() {
  SmallVector<NodeId, 64> pending;
  auto need = [&](NodeId id) {
    if (!slice[id]) {
      slice.set(id);
      pending.push_back(id);
    }
  };
  auto follow = [&](ObjectId object) {
    if ((program.objects[object].space != Space::Private &&
         !data.holdsIndices(object)) ||
        followed[object])
      return;
    followed.set(object);
    // Other data may share a buffer with its counter.
    for (NodeId write : writes[object])
      if (!isResource(program.objects[object].space) ||
          drawsTicket(program.getAccess(program[write])))
        llvm::for_each(program[write].operands, need);
  };
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (isSeed(node))
      need(id);
    // These always run, but what they exchange is often of no interest.
    if (node.opcode == Opcode::Shuffle)
      need(node.operands[1]);
    if (node.opcode == Opcode::Shuffle || node.opcode == Opcode::Ballot)
      need(parents[id]);
  }
  for (const program::Object &object : program.objects)
    need(object.bytes);

  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    const Node &node = program[id];
    need(parents[id]);
    switch (node.opcode) {
    case Opcode::Access:
      llvm::for_each(AccessOperands(node, program.getAccess(node)).getAddress(),
                     need);
      break;
    case Opcode::Block:
    case Opcode::Loop:
      llvm::for_each(getExits(id), need);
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
        forEachSource(node, need);
      break;
    }
    default:
      if (const Divider *divider = getDivider(id)) {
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

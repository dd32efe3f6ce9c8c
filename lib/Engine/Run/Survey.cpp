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
      ofLanes(program.nodes.size()) {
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
  slice = Slice(*this);
  cooperatesInWorkgroup = llvm::any_of(program.nodes, [](const Node &node) {
    return node.opcode == Opcode::Cooperate &&
           node.datum > int64_t(program::Scope::Subgroup);
  });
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

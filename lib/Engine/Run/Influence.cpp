//===- Influence.cpp - What each node may depend on -----------------------===//

#include "Influence.h"
#include "Engine/Budgets.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Position;

Influence::Influence(const Survey &survey,
                     llvm::function_ref<Set(NodeId)> getCauses)
    : values(survey.program.nodes.size()) {
  Set all = 0;
  for (auto [id, value] : llvm::enumerate(values))
    all |= value = getCauses(id);
  if (all == 0) {
    values.clear();
    return;
  }
  paths.resize(values.size());
  objects.resize(survey.program.objects.size());
  for (unsigned round = 0; round != budget::influenceRounds; ++round)
    if (!propagate(survey))
      return;
  llvm::fill(values, all);
  llvm::fill(paths, all);
}

Influence::Set Influence::ofAddress(const Program &program,
                                    NodeId access) const {
  if (values.empty())
    return 0;
  const Access &form = program.getAccess(program[access]);
  Set set = paths[access] | values[program.objects[form.object].bytes];
  for (NodeId operand : AccessOperands(program[access], form).getAddress())
    set |= values[operand];
  return set;
}

/// Returns whether anything changed.
bool Influence::propagate(const Survey &survey) {
  const Program &program = survey.program;
  bool changed = false;
  auto grow = [&](Set &set, Set more) {
    changed |= (more & ~set) != 0;
    set |= more;
  };
  Set path = 0;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    Set value = 0;
    for (NodeId operand : node.operands)
      value |= values[operand];
    if (const Divider *divider = survey.getDivider(id))
      for (NodeId factor : divider->divisors)
        value |= values[factor];
    switch (node.opcode) {
    case Opcode::Part:
      if (NodeId owner = node.operands.front();
          program[owner].opcode != Opcode::Access) {
        survey.forEachSource(node, [&](NodeId from) { value |= values[from]; });
        for (NodeId exit : survey.getExits(owner))
          value |= paths[exit] & ~paths[owner];
      }
      break;
    case Opcode::Access: {
      const Access &access = program.getAccess(node);
      const program::Object &object = program.objects[access.object];
      if (access.writes() && (!isResource(object.space) ||
                              survey.data.holdsIndices(access.object)))
        grow(objects[access.object], value | values[id] | path);
      value |= values[object.bytes];
      if (access.reads())
        value |= objects[access.object];
      break;
    }
    case Opcode::Exit:
    case Opcode::Loop:
      value = 0;
      break;
    default:
      break;
    }
    grow(values[id], value);
    grow(paths[id], path);
    if (node.opcode == Opcode::If)
      path |= value;
    if (node.opcode == Opcode::Loop)
      for (NodeId exit : survey.getExits(id))
        path |= paths[exit];
    // After a block that nothing jumps out of, its tests no longer matter.
    if (node.opcode == Opcode::End && survey.getReach(node.datum) >= node.datum)
      path = paths[node.datum];
  }
  return changed;
}

static bool isAnyPosition(const Node &node, ArrayRef<Position> positions) {
  return node.opcode == Opcode::Position &&
         llvm::is_contained(positions, static_cast<Position>(node.datum));
}

static Influence::Set getBits(ArrayRef<uint32_t> causes) {
  Influence::Set set = 0;
  for (uint32_t cause : causes)
    set |= Influence::getBit(cause);
  return set;
}

/// The object from which `node` takes a value that the host has set.
static std::optional<ObjectId> findHostBuffer(const Program &program,
                                              const Node &node) {
  if (node.opcode == Opcode::HostValue)
    return program.hostValues[node.datum].buffer;
  if (node.opcode == Opcode::Access &&
      program.objects[program.getAccess(node).object].space == Space::Constant)
    return program.getAccess(node).object;
  return std::nullopt;
}

Influences::Influences(const Survey &survey, const Dispatch &dispatch)
    : program(survey.program), sizeDefaults(getBits(dispatch.sizeDefaults)) {
  defaults = {survey, [&](NodeId id) -> Influence::Set {
                const Node &node = program[id];
                if (node.opcode == Opcode::Default)
                  return getBits(program.defaults[node.datum]);
                bool showsSize = isAnyPosition(
                    node, {Position::LocalX, Position::LocalY, Position::LocalZ,
                           Position::SizeX, Position::SizeY, Position::SizeZ,
                           Position::Subgroup, Position::SubgroupCount});
                return showsSize ? sizeDefaults : 0;
              }};
  subgroups = {survey, [&](NodeId id) -> Influence::Set {
                 return usesOtherLanes(program[id]) ||
                        isAnyPosition(program[id],
                                      {Position::Subgroup,
                                       Position::SubgroupCount,
                                       Position::SubgroupSize, Position::Lane});
               }};
  bufferScalars = {survey, [&](NodeId id) -> Influence::Set {
                     std::optional<ObjectId> object =
                         findHostBuffer(program, program[id]);
                     return object && survey.mayBeOverwritten(*object)
                                ? Influence::getBit(*object + 1)
                                : 0;
                   }};
}

std::vector<SpecConstant> Influences::getConstants(Influence::Set set) const {
  std::vector<SpecConstant> constants;
  for (auto [index, constant] : llvm::enumerate(program.constants))
    if ((set & Influence::getBit(index)) != 0)
      constants.push_back(constant);
  return constants;
}

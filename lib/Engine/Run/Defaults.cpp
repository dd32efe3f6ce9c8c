//===- Defaults.cpp - What rests on specialization constants --------------===//

#include "Defaults.h"
#include "Engine/Rules/Wording.h"

using namespace mlir::gpu_validation::engine;
using mlir::gpu_validation::program::Position;

/// Real programs settle in two or three rounds.
constexpr unsigned mostRounds = 8;

static Defaults::Set getBit(size_t index) {
  return Defaults::Set(1) << std::min<size_t>(index, 62);
}

static bool showsSubgroups(const Node &node) {
  if (node.opcode == Opcode::Position)
    return llvm::is_contained({Position::Subgroup, Position::SubgroupCount,
                               Position::SubgroupSize, Position::Lane},
                              static_cast<Position>(node.datum));
  return llvm::is_contained({Opcode::Elect, Opcode::Ballot, Opcode::Shuffle,
                             Opcode::BroadcastFirst, Opcode::Reduce},
                            node.opcode);
}

Defaults::Set Defaults::add(StringRef name) {
  size_t index = llvm::find(names, name) - names.begin();
  if (index == names.size())
    names.emplace_back(name);
  return getBit(index);
}

Defaults::Defaults(const Survey &survey, const Dispatch &dispatch) {
  for (const std::string &name : dispatch.sizeDefaults)
    size |= add(name);
  for (ArrayRef<uint32_t> indices : survey.program.defaults) {
    Set &set = bits.emplace_back();
    for (uint32_t index : indices)
      set |= add(survey.program.constants[index].spell());
  }
  if (names.empty() && llvm::none_of(survey.program.nodes, showsSubgroups))
    return;
  values.resize(survey.program.nodes.size());
  paths.resize(values.size());
  objects.resize(survey.program.objects.size());
  for (unsigned round = 0; round != mostRounds; ++round)
    if (!propagate(survey))
      return;
  llvm::fill(values, names.empty() ? subgroups : ~Set(0));
}

/// Returns whether anything changed.
bool Defaults::propagate(const Survey &survey) {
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
    switch (node.opcode) {
    case Opcode::Default:
      value = bits[node.datum];
      break;
    case Opcode::Position:
      if (llvm::is_contained({Position::LocalX, Position::LocalY,
                              Position::LocalZ, Position::SizeX,
                              Position::SizeY, Position::SizeZ,
                              Position::Subgroup, Position::SubgroupCount},
                             static_cast<Position>(node.datum)))
        value = size;
      break;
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
      const mlir::gpu_validation::program::Object &object =
          program.objects[access.object];
      if (access.writes() && object.space != Space::Buffer)
        grow(objects[access.object], value | path);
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
    grow(values[id], value | (showsSubgroups(node) ? subgroups : 0));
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

std::string Defaults::describe(Set set) const {
  SmallVector<std::string> chosen;
  for (auto [index, name] : llvm::enumerate(names))
    if ((set & getBit(index)) != 0)
      chosen.push_back(name);
  return (chosen.size() == 1 ? "the default of " : "the defaults of ") +
         formatList(chosen);
}

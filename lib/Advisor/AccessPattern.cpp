//===- AccessPattern.cpp - How a kernel's indices move through memory -----===//
//
// Estimates for each value how far it moves between neighbouring invocations,
// and from that, the strides of each access to a buffer.
//
//===----------------------------------------------------------------------===//

#include "AccessPattern.h"

#include "gpu-validation/Kernel/LinearForm.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// Stands for a factor that is not known, such as the length of a row.
static constexpr double unknownFactor = 1 << 16;
/// Stands for the trip count of a loop that has no constant one.
static constexpr double unknownTrips = 64;
/// Keeps every estimate finite.
static constexpr double largest = 1e18;

static void addScaled(Slope &sum, const Slope &other, double factor) {
  for (auto [mine, theirs] : llvm::zip(sum, other))
    mine = std::clamp(mine + factor * theirs, -largest, largest);
}

static void keepSteeper(Slope &slope, const Slope &other) {
  for (auto [mine, theirs] : llvm::zip(slope, other))
    mine = std::abs(mine) < std::abs(theirs) ? theirs : mine;
}

namespace {
class PatternReader {
public:
  explicit PatternReader(const Program &program)
      : program(program), forms(matchLinearForms(program)),
        atomSlopes(program.nodes.size()) {}

  AccessPattern read(std::optional<WorkgroupSize> ownSize);

private:
  Slope getSlope(NodeId value) const;
  Slope getSteepest(llvm::ArrayRef<NodeId> values) const;
  /// The constant that `value` is, or a large number if it is none or zero.
  double getFactor(NodeId value) const;
  Slope estimateAtom(const Node &node) const;
  double estimateTrips(NodeId loop) const;
  void visitAccess(const Node &node, double count);

  const Program &program;
  std::vector<LinearForm> forms;
  std::vector<Slope> atomSlopes;
  /// For a `Block` or a `Loop`, the exits to it.
  llvm::DenseMap<NodeId, llvm::SmallVector<NodeId, 2>> exits;
  AccessPattern pattern;
};
} // namespace

Slope PatternReader::getSlope(NodeId value) const {
  Slope slope = {};
  for (LinearForm::Term term : forms[value].terms)
    addScaled(slope, atomSlopes[term.atom], double(term.coefficient));
  return slope;
}

Slope PatternReader::getSteepest(llvm::ArrayRef<NodeId> values) const {
  Slope slope = {};
  for (NodeId value : values)
    keepSteeper(slope, getSlope(value));
  return slope;
}

double PatternReader::getFactor(NodeId value) const {
  int64_t constant = forms[value].getConstant().value_or(0);
  return constant != 0 ? double(constant) : unknownFactor;
}

Slope PatternReader::estimateAtom(const Node &node) const {
  Slope slope = {};
  if (std::optional<unsigned> axis = getAxis(node, Position::LocalX)) {
    slope[*axis] = 1;
    return slope;
  }
  llvm::ArrayRef<NodeId> operands = node.operands;
  switch (node.opcode) {
  case Opcode::Select:
    return getSteepest(operands.drop_front());
  case Opcode::Mul:
  case Opcode::Shl:
    addScaled(slope, getSteepest(operands), unknownFactor);
    return slope;
  case Opcode::DivU:
  case Opcode::DivS:
    addScaled(slope, getSlope(operands[0]), 1 / getFactor(operands[1]));
    return slope;
  case Opcode::ShrU:
  case Opcode::ShrS:
    addScaled(slope, getSlope(operands[0]),
              std::exp2(-std::clamp(getFactor(operands[1]), 0.0, 16.0)));
    return slope;
  case Opcode::Part:
    break;
  default:
    // Clamps, masks, remainders and casts keep a slope almost everywhere.
    return getSteepest(operands);
  }

  // A loaded value jumps about, and a loop's counter keeps its first slope.
  const Node &owner = program[operands[0]];
  if (owner.opcode == Opcode::Access)
    addScaled(slope, atomSlopes[operands[0]], unknownFactor);
  else if (owner.opcode == Opcode::Loop)
    slope = getSlope(owner.operands[node.datum]);
  else
    for (NodeId exit : exits.at(operands[0]))
      keepSteeper(slope, getSlope(program[exit].operands[node.datum]));
  return slope;
}

/// Looks at the test that starts a loop for a counter with a constant step, at
/// a constant distance from its bound.
double PatternReader::estimateTrips(NodeId loop) const {
  NodeId first = loop + 1;
  while (program[first].opcode != Opcode::If &&
         program[first].opcode != Opcode::Loop &&
         program[first].opcode != Opcode::End)
    ++first;
  auto backExits = exits.find(loop);
  if (backExits == exits.end())
    return 1;
  if (program[first].opcode != Opcode::If)
    return unknownTrips;
  const Node *test = &program[program[first].operands[0]];
  if (test->opcode == Opcode::Xor)
    test = &program[test->operands[0]];
  if (!isComparison(test->opcode))
    return unknownTrips;

  LinearForm distance =
      forms[test->operands[0]].plus(forms[test->operands[1]], -1);
  for (auto [atom, coefficient] : distance.terms) {
    const Node &counter = program[atom];
    if (counter.opcode != Opcode::Part || counter.operands[0] != loop)
      continue;
    auto getChange = [&, atom = atom](NodeId entry) {
      return forms[program[entry].operands[counter.datum]].plus(forms[atom],
                                                                -1);
    };
    std::optional<int64_t> atFirst =
        distance.plus(getChange(loop), coefficient).getConstant();
    std::optional<int64_t> step =
        getChange(backExits->second.back()).getConstant();
    if (atFirst && step && *step != 0)
      return std::max(1.0, std::abs(double(*atFirst) / double(*step) /
                                    double(coefficient)));
  }
  return unknownTrips;
}

void PatternReader::visitAccess(const Node &node, double count) {
  const Access &access = program.getAccess(node);
  AccessOperands operands(node, access);
  Space space = program.objects[access.object].space;
  Slope strides = {};
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    NodeId index = operands.getIndex(position);
    if (!form.isCheckOnly)
      addScaled(strides, getSlope(index),
                getFactor(operands.getStride(position)));
    std::optional<unsigned> axis =
        getAxis(program[forms[index].getAtom()], Position::LocalX);
    int64_t extent =
        forms[operands.getExtent(position)].getConstant().value_or(0);
    if (space != Space::Buffer && axis && extent > 0)
      pattern.largestSize[*axis] =
          std::min<uint64_t>(pattern.largestSize[*axis], extent);
  }
  if (space == Space::Buffer)
    pattern.accesses.push_back({strides, count, access.writes()});
}

AccessPattern PatternReader::read(std::optional<WorkgroupSize> ownSize) {
  std::array<bool, 3> readsLocalId = {}, readsGroupId = {};
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (node.opcode == Opcode::Exit)
      exits[node.datum].push_back(id);
    if (std::optional<unsigned> axis = getAxis(node, Position::LocalX))
      readsLocalId[*axis] = true;
    if (std::optional<unsigned> axis = getAxis(node, Position::GroupX))
      readsGroupId[*axis] = true;
  }
  // A local index is made of all three ids, though most workgroups are flat.
  for (unsigned axis = 0; axis < 3; ++axis)
    pattern.usesAxis[axis] =
        readsLocalId[axis] &&
        (readsGroupId[axis] || !ownSize || (*ownSize)[axis] != 1);

  // How often the body of each open loop runs.
  llvm::SmallVector<double> counts = {1};
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (forms[id].getAtom() == id)
      atomSlopes[id] = estimateAtom(node);
    if (node.opcode == Opcode::Access) {
      visitAccess(node, counts.back());
    } else if (node.opcode == Opcode::Loop) {
      counts.push_back(std::min(counts.back() * estimateTrips(id), largest));
      pattern.iterations = std::max(pattern.iterations, counts.back());
    } else if (node.opcode == Opcode::End &&
               program[node.datum].opcode == Opcode::Loop) {
      counts.pop_back();
    }
  }
  return std::move(pattern);
}

AccessPattern
gpu_validation::readAccessPattern(const Program &program,
                                  std::optional<WorkgroupSize> ownSize) {
  return PatternReader(program).read(ownSize);
}

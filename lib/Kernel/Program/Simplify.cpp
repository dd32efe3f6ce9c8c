//===- Simplify.cpp - One forward pass that folds, shares and dissolves ---===//

#include "Draft.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

namespace {
class Simplifier {
public:
  explicit Simplifier(Draft &draft)
      : draft(draft), isInScope(draft.positioned) {}

  bool run();

private:
  NodeId getValue(NodeId operand);
  void visit(NodeId id);
  void visitAlias(NodeId id);
  void visitPure(NodeId id);
  void visitIf(NodeId id);
  void visitEnd(NodeId id);
  bool simplifyMerges(const Region &region);
  void removeUnreachable(NodeId id);

  Draft &draft;
  bool isReachable = true;
  bool needsAnotherPass = false;
  /// The latest `Exit` or `End` that has stayed.
  NodeId previous = noNode;

  /// The latest pure node with each hash.
  llvm::DenseMap<uint64_t, NodeId> pureNodes;
  /// The pure nodes of the open regions, in order and as a set.
  llvm::SmallVector<NodeId> scope;
  llvm::BitVector isInScope;
};
} // namespace

NodeId Simplifier::getValue(NodeId operand) {
  NodeId value = draft.resolve(operand);
  if (value != noNode && draft.isRemoved(value))
    return draft.addUnknown(draft[value].width);
  return value;
}

/// Gives a read of a cell that was never written the place of that read.
void Simplifier::visitAlias(NodeId id) {
  NodeId value = draft.resolve(id);
  const Node &source = draft[value];
  if (value < draft.positioned || source.opcode != Opcode::Undefined ||
      source.datum < 0)
    return;
  draft[id].opcode = Opcode::Undefined;
  draft[id].operands.clear();
  draft[id].datum = source.datum;
}

static bool isSameFunction(const Node &a, const Node &b) {
  return a.opcode == b.opcode && a.width == b.width && a.isIndex == b.isIndex &&
         a.datum == b.datum;
}

static bool areEqual(const Node &a, const Node &b) {
  return isSameFunction(a, b) &&
         (a.operands == b.operands ||
          (isCommutative(a.opcode) && a.operands[0] == b.operands[1] &&
           a.operands[1] == b.operands[0]));
}

static uint64_t getHash(const Node &node) {
  llvm::ArrayRef<NodeId> operands = node.operands;
  std::array<NodeId, 2> sorted;
  if (isCommutative(node.opcode)) {
    sorted = {std::min(operands[0], operands[1]),
              std::max(operands[0], operands[1])};
    operands = sorted;
  }
  uint64_t hash = llvm::hash_combine(node.opcode, node.width, node.isIndex,
                                     node.datum, operands);
  // The highest numbers are reserved keys of a DenseMap.
  return hash >> 1;
}

void Simplifier::visitPure(NodeId id) {
  Node &node = draft[id];
  if (isCommutative(node.opcode) &&
      draft[node.operands[0]].opcode == Opcode::Constant &&
      draft[node.operands[1]].opcode != Opcode::Constant)
    std::swap(node.operands[0], node.operands[1]);
  if (NodeId simpler = findSimpler(draft, node))
    return draft.replace(id, simpler);

  NodeId &earlier = pureNodes[getHash(node)];
  if (isInScope[earlier] && areEqual(draft[earlier], node))
    return draft.replace(id, earlier);
  earlier = id;
  scope.push_back(id);
  isInScope.set(id);
}

void Simplifier::removeUnreachable(NodeId id) {
  const Node &node = draft[id];
  if (isLeaf(node.opcode) || node.opcode == drafted::alias)
    return;
  if (opensBody(node.opcode)) {
    const Region &region = draft.regions[node.datum];
    draft.remove(region.end);
    for (NodeId merge : region.merges)
      draft.remove(merge);
  }
  draft.remove(id);
}

void Simplifier::visitIf(NodeId id) {
  std::optional<uint64_t> condition = draft.getBits(draft[id].operands[0]);
  if (!condition)
    return;
  NodeId end = draft.regions[draft[id].datum].end;
  draft.remove(id);
  draft.remove(end);
  if (*condition == 0)
    for (NodeId inner = id + 1; inner < end; ++inner)
      removeUnreachable(inner);
}

/// Replaces each merge that has only one value, and says if there was one.
bool Simplifier::simplifyMerges(const Region &region) {
  bool hasReplaced = false;
  for (NodeId merge : region.merges) {
    if (draft[merge].opcode != drafted::merge)
      continue;
    NodeId only = noNode;
    bool differs = false;
    for (auto [index, entry] : llvm::enumerate(region.entries)) {
      NodeId value = draft.isRemoved(entry)
                         ? noNode
                         : getValue(draft[merge].operands[index]);
      draft[merge].operands[index] = value;
      if (value == noNode || value == merge)
        continue;
      differs |= only != noNode && only != value;
      only = value;
    }
    if (only == noNode) {
      draft.remove(merge);
    } else if (!differs) {
      draft.replace(merge, only);
      hasReplaced = true;
    }
  }
  return hasReplaced;
}

void Simplifier::visitEnd(NodeId id) {
  RegionId regionId = draft[id].datum;
  const Region &region = draft.regions[regionId];
  Opcode opcode = draft[region.begin].opcode;
  // The uses of a loop's merges have been visited already.
  if (simplifyMerges(region) && opcode == Opcode::Loop)
    needsAnotherPass = true;

  isReachable = opcode == Opcode::If;
  if (opcode == Opcode::Block && regionId != 0) {
    const NodeId *firstExit = llvm::find_if(
        region.entries, [&](NodeId exit) { return !draft.isRemoved(exit); });
    isReachable = firstExit != region.entries.end();
    if (!isReachable || *firstExit == previous) {
      if (isReachable)
        draft.remove(previous);
      draft.remove(region.begin);
      draft.remove(id);
      return;
    }
  }
  while (!scope.empty() && scope.back() > region.begin)
    isInScope.reset(scope.pop_back_val());
}

void Simplifier::visit(NodeId id) {
  Opcode opcode = draft[id].opcode;
  if (opcode == Opcode::End)
    return visitEnd(id);
  if (!isReachable)
    return removeUnreachable(id);
  if (opcode == drafted::alias)
    return visitAlias(id);
  for (size_t index = 0; index < draft[id].operands.size(); ++index) {
    NodeId value = getValue(draft[id].operands[index]);
    draft[id].operands[index] = value;
  }
  if (isPure(opcode))
    visitPure(id);
  else if (opcode == Opcode::If)
    visitIf(id);
  else if (opcode == Opcode::Exit)
    isReachable = false;
}

bool Simplifier::run() {
  for (NodeId id = 0; id < draft.positioned; ++id) {
    if (draft.isRemoved(id) || isLeaf(draft[id].opcode))
      continue;
    visit(id);
    if (draft[id].opcode == Opcode::Exit || draft[id].opcode == Opcode::End)
      previous = id;
  }
  draft.link();
  return needsAnotherPass;
}

bool program::simplify(Draft &draft) { return Simplifier(draft).run(); }

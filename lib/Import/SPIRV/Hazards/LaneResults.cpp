//===- LaneResults.cpp - Whether what a shuffle gives is used -------------===//

#include "SPIRV/Hazards/LaneResults.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

static Outcome followFirstLane(const HazardContext &context) {
  Assumptions assumptions;
  assumptions.isFirstLane = true;
  return Outcome::propagate(context.graph, assumptions, context.budget);
}

LaneResults::LaneResults(const HazardContext &context, const Variation &byShape)
    : HazardContext(context), firstLane(followFirstLane(context)),
      guards(findGuards(byShape)) {}

Variation LaneResults::findGuards(const Variation &byShape) const {
  // A test such as `lane == 0` has one answer in the first lane.
  llvm::SmallPtrSet<const Node *, 8> answered;
  budget.spend(graph.nodes.size());
  for (auto [id, node] : llvm::enumerate(graph.nodes))
    if (firstLane.getValue(id).width == 1)
      answered.insert(&node);
  auto isSource = [&](const Node &node) {
    return !answered.contains(&node) && showsSubgroupShape(module, node);
  };
  auto narrow = [&](const Node &node) {
    return answered.contains(&node) ? std::optional(SmallVector<NodeId, 2>())
                                    : std::nullopt;
  };

  // `for (i = lane; i < n; i += size)` shares out work, and tests no shape.
  llvm::BitVector isBound(graph.blocks.size());
  for (const Loop &loop : loops)
    for (BlockId exit : loop.exits) {
      const Node &test = graph.nodes[graph.blocks[exit].condition];
      isBound[exit] =
          test.kind == Node::Kind::Arithmetic &&
          llvm::any_of(test.operands, [&](NodeId id) {
            return !byShape.varies(id) && !outcome.getValue(id).isKnown();
          });
    }
  auto isUniform = [&](BlockId block) { return isBound.test(block); };
  return Variation(graph, outcome, {isSource, narrow, isUniform}, budget);
}

/// Whether `operand` may cancel the other, as in `t * uint(lane >= offset)`.
bool LaneResults::isMask(const Node &user, NodeId operand) const {
  Opcode opcode = user.instruction ? user.instruction->opcode : Opcode::OpNop;
  Bits value = firstLane.getValue(operand);
  if (opcode == Opcode::OpLogicalAnd || opcode == Opcode::OpLogicalOr)
    return guards.varies(operand) || value.is(opcode == Opcode::OpLogicalOr);
  if (!llvm::is_contained({Opcode::OpIMul, Opcode::OpFMul, Opcode::OpBitwiseAnd,
                           Opcode::OpVectorTimesScalar},
                          opcode))
    return false;
  const Node &mask = graph.nodes[operand];
  return value.is(0) ||
         (mask.opcode == Opcode::OpSelect && !mask.operands.empty() &&
          guards.varies(mask.operands[0]));
}

LaneResults::Rank LaneResults::getPhiRank(const Node &phi,
                                          ArrayRef<Rank> ranks) const {
  // Where the shape chooses, only what every choice rests on is certain. If it
  // decides whether a loop goes round, that is what the loop starts with.
  const FlowBlock &block = graph.blocks[phi.block];
  bool isGuarded = guards.hasVaryingEdge(phi.block);
  std::optional<Rank> rank;
  for (auto [from, operand] : llvm::zip(block.predecessors, phi.operands)) {
    if (!firstLane.isLive(from, phi.block) ||
        (isGuarded && graph.blocks[from].position >= block.position))
      continue;
    Rank next = ranks[operand];
    rank = isGuarded ? std::min(rank.value_or(next), next)
                     : std::max(rank.value_or(next), next);
  }
  return rank.value_or(0);
}

LaneResults::Rank LaneResults::getRank(const Node &node,
                                       ArrayRef<Rank> ranks) const {
  if (node.kind == Node::Kind::Phi)
    return getPhiRank(node, ranks);
  ArrayRef<NodeId> operands = node.operands;
  if (node.opcode == Opcode::OpSelect && operands.size() == 3) {
    if (Bits test = firstLane.getValue(operands[0]); test.isKnown())
      return ranks[operands[test.value ? 1 : 2]];
    if (guards.varies(operands[0]))
      return std::min(ranks[operands[1]], ranks[operands[2]]);
  }
  Rank rank = 0;
  for (auto [i, operand] : llvm::enumerate(operands))
    if (operands.size() != 2 || !isMask(node, operands[1 - i]))
      rank = std::max(rank, ranks[operand]);
  return rank;
}

std::optional<size_t>
LaneResults::findLastUsed(ArrayRef<NodeId> results) const {
  std::vector<Rank> ranks(graph.nodes.size());
  for (auto [i, result] : llvm::enumerate(results))
    ranks[result] = i + 1;
  for (bool changed = true; changed && !budget.isSpent();) {
    changed = false;
    for (BlockId block : graph.order) {
      if (!budget.spend() || !firstLane.isReached(block))
        continue;
      for (NodeId id : graph.blocks[block].nodes) {
        budget.spend(1 + graph.nodes[id].operands.size());
        Rank rank = std::max(ranks[id], getRank(graph.nodes[id], ranks));
        changed |= std::exchange(ranks[id], rank) != rank;
      }
    }
  }

  Rank last = 0;
  auto use = [&](BlockId block, NodeId value) {
    if (value != none && firstLane.isReached(block) &&
        guards.getBranches(block).empty())
      last = std::max(last, ranks[value]);
  };
  for (const Site &effect : graph.effects)
    use(effect.block, effect.node);
  for (BlockId block : graph.order)
    use(block, graph.blocks[block].condition);
  return last ? std::optional<size_t>(last - 1) : std::nullopt;
}

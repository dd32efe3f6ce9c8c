//===- Variation.cpp - What follows from values that vary -----------------===//

#include "SPIRV/Hazards/Variation.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

Variation::Variation(const Graph &graph, const Outcome &outcome,
                     const Rules &rules, Budget &budget)
    : graph(graph), outcome(outcome), causes(graph.nodes.size(), none),
      branches(graph.blocks.size()), selectors(graph.blocks.size(), none) {
  auto isLive = [&](BlockId from, BlockId to) {
    return outcome.isLive(from, to);
  };
  llvm::BitVector isFollowed(graph.blocks.size());
  for (bool changed = true; changed && !budget.isSpent();) {
    changed = false;
    for (BlockId id : graph.order) {
      const FlowBlock &block = graph.blocks[id];
      if (!budget.spend() || !outcome.isReached(id))
        continue;
      for (NodeId node : block.nodes) {
        budget.spend(1 + graph.nodes[node].operands.size());
        if (varies(node) || outcome.getValue(node).isKnown())
          continue;
        causes[node] = findCause(node, rules);
        changed |= varies(node);
      }
      if (block.condition == none || !varies(block.condition) ||
          isFollowed[id] || outcome.isDecided(id) ||
          (rules.isUniformBranch && rules.isUniformBranch(id)))
        continue;
      isFollowed.set(id);
      changed = true;
      // If the region takes in a loop's header, then invocations leave the loop
      // at different times, and so with different values of its phis.
      ControlledRegion region = graph.findRegion(id, budget, isLive);
      for (BlockId controlled : region.blocks) {
        branches[controlled].push_back(id);
        selectors[controlled] = block.condition;
      }
      if (region.end != none)
        selectors[region.end] = block.condition;
    }
  }
}

NodeId Variation::findPhiCause(const Node &phi) const {
  NodeId first = none;
  bool hasChoice = false;
  for (auto [from, operand] :
       llvm::zip(graph.blocks[phi.block].predecessors, phi.operands)) {
    if (!outcome.isLive(from, phi.block))
      continue;
    if (varies(operand))
      return operand;
    if (&graph.nodes[operand] == &phi)
      continue;
    hasChoice |= first != none && first != operand;
    first = operand;
  }
  return hasChoice ? selectors[phi.block] : none;
}

NodeId Variation::findCause(NodeId id, const Rules &rules) const {
  const Node &node = graph.nodes[id];
  if (rules.isSource(node))
    return id;
  if (node.kind == Node::Kind::Phi)
    return findPhiCause(node);
  std::optional<SmallVector<NodeId, 2>> narrowed;
  if (node.opcode == Opcode::OpSelect && node.operands.size() == 3 &&
      outcome.getValue(node.operands[0]).isKnown())
    narrowed = {
        {node.operands[outcome.getValue(node.operands[0]).value ? 1 : 2]}};
  else if (rules.narrowOperands)
    narrowed = rules.narrowOperands(node);
  for (NodeId operand : narrowed ? *narrowed : node.operands)
    if (varies(operand))
      return operand;
  return none;
}

SmallVector<NodeId> Variation::getTrail(NodeId node) const {
  SmallVector<NodeId> trail{node};
  while (causes[trail.back()] != trail.back())
    trail.push_back(causes[trail.back()]);
  std::reverse(trail.begin(), trail.end());
  return trail;
}

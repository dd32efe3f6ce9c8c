//===- Graph.cpp - An entry point as one graph of scalars -----------------===//

#include "SPIRV/Hazards/Graph.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

ControlledRegion
Graph::findRegion(BlockId branch, Budget &budget,
                  function_ref<bool(BlockId, BlockId)> isLive) const {
  // The paths meet at the end of the innermost construct that none of them
  // leaves. `around` holds the constructs around the branch, innermost first,
  // as far out as has been needed.
  SmallVector<ConstructId> around{blocks[branch].construct};
  uint32_t branchDepth = constructs[around.front()].depth;
  auto getLevel = [&](ConstructId construct) -> std::optional<size_t> {
    if (construct == none || constructs[construct].depth > branchDepth)
      return std::nullopt;
    size_t level = branchDepth - constructs[construct].depth;
    while (around.size() <= level) {
      around.push_back(constructs[around.back()].parent);
      budget.spend();
    }
    return around[level] == construct ? std::optional(level) : std::nullopt;
  };

  ControlledRegion region;
  size_t endLevel = 0;
  llvm::SmallDenseSet<BlockId, 32> seen;
  auto follow = [&](BlockId from) {
    budget.spend(2 + (2 * blocks[from].successors.size()));
    for (BlockId to : blocks[from].successors) {
      if ((isLive && !isLive(from, to)) || !seen.insert(to).second)
        continue;
      std::optional<size_t> level = getLevel(blocks[to].ends);
      if (level && *level >= endLevel) {
        endLevel = *level;
        std::swap(to, region.end);
      }
      if (to != none)
        region.blocks.push_back(to);
    }
  };
  follow(branch);
  for (size_t i = 0; i < region.blocks.size() && !budget.isSpent(); ++i)
    follow(region.blocks[i]);
  return region;
}

std::vector<Loop> Graph::findLoops(Budget &budget) const {
  std::vector<Loop> loops;
  for (BlockId header : order) {
    if (!blocks[header].isLoopHeader || budget.isSpent())
      continue;
    Loop &loop = loops.emplace_back(Loop{header});
    loop.blocks.insert(header);
    for (size_t i = 0; i < loop.blocks.size(); ++i) {
      const FlowBlock &block = blocks[loop.blocks[i]];
      budget.spend(8 + block.predecessors.size() + block.successors.size());
      for (BlockId predecessor : block.predecessors)
        if (blocks[predecessor].position >= blocks[header].position)
          loop.blocks.insert(predecessor);
    }
    for (BlockId block : loop.blocks)
      if (blocks[block].condition != none &&
          llvm::any_of(blocks[block].successors,
                       [&](BlockId to) { return !loop.blocks.contains(to); }))
        loop.exits.push_back(block);
  }
  return loops;
}

std::optional<Counter> Graph::findCounter(const Loop &loop, NodeId phi) const {
  // A header comes before the one block that leads back to it.
  ArrayRef<BlockId> predecessors = blocks[loop.header].predecessors;
  ArrayRef<NodeId> operands = nodes[phi].operands;
  if (operands.empty() || operands.size() != predecessors.size() ||
      !loop.blocks.contains(predecessors.back()))
    return std::nullopt;
  NodeId next = operands.back();
  NodeId start = operands.size() == 2 ? operands.front() : none;
  const Node &sum = nodes[next];
  if (!isStep(sum.opcode))
    return std::nullopt;
  if (sum.operands[0] == phi)
    return Counter{start, sum.operands[1], next};
  if (sum.operands[1] == phi &&
      (sum.opcode == Opcode::OpIAdd || sum.opcode == Opcode::OpFAdd))
    return Counter{start, sum.operands[0], next};
  return std::nullopt;
}

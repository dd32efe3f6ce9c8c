//===- Propagation.cpp - Constants and dead code in a graph ---------------===//

#include "SPIRV/Hazards/Propagation.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

Outcome::Outcome(const Graph &graph)
    : graph(&graph), values(graph.nodes.size()),
      ways(graph.blocks.size(), unreached) {}

bool Outcome::join(Lattice &value, Lattice other) {
  if (!other || value == other || value == Bits())
    return false;
  value = value ? Bits() : other;
  return true;
}

bool Outcome::join(BlockId &way, BlockId other) {
  if (other == unreached || way == other || way == anyWay)
    return false;
  way = way == unreached ? other : anyWay;
  return true;
}

void Outcome::join(const Outcome &other) {
  for (BlockId block : graph->order) {
    join(ways[block], other.ways[block]);
    for (NodeId node : graph->blocks[block].nodes)
      join(values[node], other.values[node]);
  }
}

Outcome::Lattice
Outcome::evaluatePhi(const Node &phi,
                     function_ref<bool(BlockId)> accept) const {
  Lattice result;
  for (auto [from, operand] :
       llvm::zip(graph->blocks[phi.block].predecessors, phi.operands))
    if (accept(from))
      join(result, values[operand]);
  return result;
}

Outcome::Lattice Outcome::evaluate(const Node &node,
                                   const Assumptions &assumptions) const {
  switch (node.kind) {
  case Node::Kind::Constant:
    return assumptions.defaultsHold || node.scalar->defaults.none()
               ? node.scalar->bits
               : Bits();
  case Node::Kind::LocalId:
    return assumptions.invocation
               ? Bits::get((*assumptions.invocation)[node.index], 32)
               : Bits();
  case Node::Kind::WorkgroupId:
    return assumptions.isFirstWorkgroup ? Bits::get(0, 32) : Bits();
  case Node::Kind::SubgroupSize:
    return assumptions.subgroupSize ? Bits::get(assumptions.subgroupSize, 32)
                                    : Bits();
  case Node::Kind::SubgroupId:
    return assumptions.isFirstLane ? Bits::get(0, 32) : Bits();
  case Node::Kind::Varying:
    return assumptions.isFirstLane &&
                   node.instruction->opcode == Opcode::OpGroupNonUniformElect
               ? Bits::get(1, 1)
               : Bits();
  case Node::Kind::Phi:
    return evaluatePhi(node,
                       [&](BlockId from) { return isLive(from, node.block); });
  case Node::Kind::Arithmetic: {
    SmallVector<Bits, 3> operands;
    for (NodeId operand : node.operands)
      operands.push_back(getValue(operand));
    return fold(node.opcode, operands, node.width);
  }
  default:
    return Bits();
  }
}

BlockId Outcome::chooseWay(const FlowBlock &block) const {
  if (block.successors.size() == 1)
    return block.successors.front();
  if (block.condition == none || !getValue(block.condition).isKnown())
    return anyWay;
  uint64_t value = getValue(block.condition).value;
  if (block.terminator->opcode == Opcode::OpBranchConditional)
    return block.successors[value ? 0 : 1];
  const auto *match = llvm::find(block.cases, value);
  return block.successors[match == block.cases.end()
                              ? 0
                              : 1 + (match - block.cases.begin())];
}

/// A measure of the work of evaluating `block` once.
static size_t getCost(const FlowBlock &block) {
  return ((1 + block.nodes.size()) * (1 + (block.predecessors.size() / 4))) +
         (block.cases.size() / 4);
}

Outcome Outcome::propagate(const Graph &graph, const Assumptions &assumptions,
                           Budget &budget) {
  Outcome outcome(graph);
  budget.spend(graph.nodes.size() / 8);
  for (bool changed = true; changed && !budget.isSpent();) {
    changed = false;
    for (BlockId id : graph.order) {
      const FlowBlock &block = graph.blocks[id];
      if (!budget.spend(getCost(block)))
        break;
      if (id != 0 && llvm::none_of(block.predecessors, [&](BlockId from) {
            return outcome.isLive(from, id);
          }))
        continue;
      for (NodeId node : block.nodes)
        changed |= join(outcome.values[node],
                        outcome.evaluate(graph.nodes[node], assumptions));
      changed |= join(outcome.ways[id], outcome.chooseWay(block));
    }
  }
  return outcome;
}

/// Forgets what the branch's region computes, and returns its end.
BlockId LoopRunner::stepOver(BlockId branch, const Outcome &start,
                             Outcome &state) {
  auto [region, isNew] = regions.try_emplace(branch);
  if (isNew) {
    region->second = graph.findRegion(branch, budget);
    skipped.insert_range(region->second.blocks);
  }
  for (BlockId block : region->second.blocks) {
    budget.spend(getCost(graph.blocks[block]));
    for (NodeId node : graph.blocks[block].nodes)
      state.values[node] = start.values[node];
  }
  return region->second.end;
}

BlockId LoopRunner::run(const Loop &loop, const Outcome &start,
                        const Assumptions &assumptions,
                        function_ref<void(BlockId, const Outcome &)> visit) {
  Outcome state = start;
  budget.spend(graph.nodes.size() / 8);
  BlockId id = loop.header, from = none;
  SmallVector<Outcome::Lattice> phis;
  for (size_t step = 0; step < maxLoopSteps; ++step) {
    const FlowBlock &block = graph.blocks[id];
    if (!budget.spend(2 * getCost(block)))
      break;
    // The phis of a block all read their operands before any is written.
    phis.clear();
    for (NodeId node : block.nodes) {
      const Node &phi = graph.nodes[node];
      if (phi.kind != Node::Kind::Phi)
        break;
      phis.push_back(state.evaluatePhi(phi, [&](BlockId other) {
        if (from != none)
          return other == from;
        return start.isLive(other, id) &&
               (step != 0 || !loop.blocks.contains(other));
      }));
    }
    for (auto [i, node] : llvm::enumerate(block.nodes))
      state.values[node] = i < phis.size()
                               ? phis[i]
                               : state.evaluate(graph.nodes[node], assumptions);
    visit(id, state);

    from = id;
    id = state.chooseWay(block);
    if (id == Outcome::anyWay)
      id = stepOver(std::exchange(from, none), start, state);
    if (!loop.blocks.contains(id))
      return from;
  }
  return none;
}

DefaultTracer::DefaultTracer(const Graph &graph, const EntryPoint &entry,
                             Budget &budget,
                             function_ref<bool(BlockId)> isDecided)
    : graph(graph), entry(entry), budget(budget) {
  hasDefaults =
      llvm::any_of(entry.size,
                   [](const Number &size) { return size.defaults.any(); }) ||
      llvm::any_of(graph.nodes, [](const Node &node) {
        return node.scalar && node.scalar->defaults.any();
      });
  for (BlockId branch : graph.order) {
    if (!hasDefaults || !isDecided(branch) || budget.isSpent())
      continue;
    NodeId condition = graph.blocks[branch].condition;
    ControlledRegion region = graph.findRegion(branch, budget);
    for (BlockId block : region.blocks)
      guards[block].push_back(condition);
    selectors[region.end].push_back(condition);
  }
}

Defaults DefaultTracer::trace(ArrayRef<NodeId> values,
                              ArrayRef<BlockId> blocks) const {
  Defaults defaults;
  if (!hasDefaults)
    return defaults;
  llvm::SmallSetVector<NodeId, 16> seen(values.begin(), values.end());
  auto follow = [&](ArrayRef<NodeId> nodes) {
    budget.spend(2 * (1 + nodes.size()));
    seen.insert_range(nodes);
  };
  for (BlockId block : blocks)
    follow(guards.lookup(block));
  for (size_t i = 0; i < seen.size() && !budget.isSpent(); ++i) {
    const Node &node = graph.nodes[seen[i]];
    if (node.kind == Node::Kind::Constant)
      defaults |= node.scalar->defaults;
    for (auto [axis, size] : llvm::enumerate(entry.size))
      if (node.kind == Node::Kind::LocalId &&
          (node.index == axis || node.index == entry.size.size()))
        defaults |= size.defaults;
    if (node.kind == Node::Kind::Phi) {
      follow(selectors.lookup(node.block));
      follow(guards.lookup(node.block));
    }
    follow(node.operands);
  }
  return defaults;
}

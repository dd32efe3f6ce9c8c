//===- Variables.cpp - Variables in SSA form ------------------------------===//
//
// A read that its own block does not answer is left pending, and becomes a phi
// only if a condition or a site turns out to depend on it. The method is that
// of Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form", with work lists in place of recursion.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Hazards/GraphBuilder.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

MemoryId GraphBuilder::getMemory(const Instruction &variable) const {
  auto storage = variable.get<spv::StorageClass>(0);
  if (storage == spv::StorageClass::PushConstant ||
      storage == spv::StorageClass::UniformConstant ||
      (storage == spv::StorageClass::Uniform &&
       !binary.getDecoration(types.get(binary.getPointee(variable)).element,
                             spv::Decoration::BufferBlock)))
    return noMemory;
  // Several variables may be views of one binding, or of workgroup memory.
  std::optional<uint32_t> binding =
      binary.getDecoration(variable.result, spv::Decoration::Binding);
  return anyMemory + 1 + (binding ? 1 + (*binding % maxIdBound) : 0);
}

NodeId GraphBuilder::addRead(MemoryId memory, ArrayRef<NodeId> address,
                             const Instruction *source) {
  NodeId id =
      addNode({Kind::Opaque, current, source, llvm::to_vector<2>(address)});
  graph.nodes[id].memory = memory;
  return id;
}

void GraphBuilder::noteEffect(ArrayRef<NodeId> values) {
  if (!survey.get(entry.function).hasLaneUse)
    return;
  budget.spend(4 * values.size());
  for (NodeId value : values)
    graph.effects.push_back({nullptr, current, value});
}

GraphBuilder::Operand GraphBuilder::allocate(Id type,
                                             ArrayRef<NodeId> initial) {
  Operand pointer{{}, static_cast<uint32_t>(initialValues.size())};
  pointer.cellCount = countCells(type);
  pointer.exactType = type;
  budget.spend(4 * pointer.cellCount);
  llvm::append_range(initialValues, fit(Nodes(initial), pointer.cellCount));
  return pointer;
}

NodeId GraphBuilder::read(uint32_t cell, BlockId block) {
  auto [place, isNew] = lastValues.try_emplace({cell, block});
  if (isNew) {
    place->second = addNode({Kind::Pending, block});
    graph.nodes.back().index = cell;
  }
  return place->second;
}

GraphBuilder::Nodes GraphBuilder::load(const Operand &pointer, size_t count,
                                       const Instruction *source) {
  if (pointer.cellCount == 0 && pointer.memory != noMemory)
    return Nodes(count, addRead(pointer.memory, pointer.nodes, source));
  Nodes nodes;
  for (uint32_t i = 0; i < pointer.cellCount; ++i)
    nodes.push_back(read(pointer.firstCell + i, current));
  if (pointer.exactType)
    return fit(nodes, count);
  llvm::append_range(nodes, pointer.nodes);
  return Nodes(count, addOpaque(nodes, source));
}

void GraphBuilder::store(const Operand &pointer, const Nodes &value) {
  if (pointer.cellCount == 0) {
    graph.blocks[current].written.push_back(pointer.memory);
    noteEffect(pointer.nodes);
    return noteEffect(value);
  }
  budget.spend(8 * pointer.cellCount);
  Nodes nodes = value;
  if (!pointer.exactType) {
    // Any cell may be the one written, and the others keep what they hold.
    llvm::append_range(nodes, load(pointer, 1, nullptr));
    nodes = Nodes(pointer.cellCount, addOpaque(nodes, nullptr));
  }
  for (auto [i, node] : llvm::enumerate(fit(nodes, pointer.cellCount)))
    lastValues[{pointer.firstCell + i, current}] = node;
}

void GraphBuilder::forEachRoot(function_ref<void(NodeId &)> visit) {
  for (FlowBlock &block : graph.blocks)
    if (block.condition != none)
      visit(block.condition);
  for (std::vector<Site> *sites : {&graph.divisions, &graph.laneUses,
                                   &graph.undefinedConstants, &graph.effects})
    for (Site &site : *sites)
      visit(site.node);
  for (Site &site : graph.laneUses)
    visit(site.result);
}

void GraphBuilder::resolvePending(NodeId id) {
  uint32_t cell = graph.nodes[id].index;
  const FlowBlock &block = graph.blocks[graph.nodes[id].block];
  SmallVector<NodeId, 2> operands;
  for (BlockId predecessor : block.predecessors) {
    // Go straight past blocks that neither touch the cell nor join paths.
    while (budget.spend(2) && !lastValues.contains({cell, predecessor}) &&
           graph.blocks[predecessor].predecessors.size() == 1 &&
           graph.blocks[graph.blocks[predecessor].predecessors[0]].position <
               graph.blocks[predecessor].position)
      predecessor = graph.blocks[predecessor].predecessors[0];
    operands.push_back(read(cell, predecessor));
  }
  graph.nodes[id].kind = operands.empty() ? Kind::Alias : Kind::Phi;
  if (operands.empty())
    operands.push_back(initialValues[cell]);
  graph.nodes[id].operands = std::move(operands);
}

/// Returns the nodes that a root depends on.
std::vector<NodeId> GraphBuilder::resolveUsedNodes() {
  std::vector<NodeId> used;
  llvm::BitVector isUsed;
  auto use = [&](NodeId id) {
    if (id >= isUsed.size())
      isUsed.resize(2 * graph.nodes.size());
    if (!isUsed[id])
      used.push_back(id);
    isUsed.set(id);
  };
  forEachRoot(use);
  for (size_t i = 0; i < used.size() && !budget.isSpent(); ++i) {
    if (graph.nodes[used[i]].kind == Kind::Pending)
      resolvePending(used[i]);
    llvm::for_each(graph.nodes[used[i]].operands, use);
  }
  return used;
}

NodeId GraphBuilder::skipAliases(NodeId id) {
  NodeId target = id;
  while (graph.nodes[target].kind == Kind::Alias)
    target = graph.nodes[target].operands.front();
  while (id != target)
    id = std::exchange(graph.nodes[id].operands.front(), target);
  return target;
}

/// A phi that only passes one value on would seem to vary after a branch that
/// does.
void GraphBuilder::removeTrivialPhis(ArrayRef<NodeId> used) {
  for (bool changed = true; changed && budget.spend(used.size());) {
    changed = false;
    for (NodeId id : used) {
      Node &phi = graph.nodes[id];
      if (phi.kind != Kind::Phi)
        continue;
      budget.spend(phi.operands.size());
      NodeId only = none;
      bool isTrivial = llvm::all_of(phi.operands, [&](NodeId operand) {
        operand = skipAliases(operand);
        if (only == none && operand != id)
          only = operand;
        return operand == id || operand == only;
      });
      if (!isTrivial)
        continue;
      phi.kind = Kind::Alias;
      phi.operands = {only == none ? unknown : only};
      changed = true;
    }
  }
}

void GraphBuilder::finishNodes() {
  std::vector<NodeId> used = resolveUsedNodes();
  // Operands are made before their users, except those of phis.
  llvm::sort(used, [&](NodeId a, NodeId b) {
    auto getKey = [&](NodeId id) {
      const Node &node = graph.nodes[id];
      return std::tuple(graph.blocks[node.block].position,
                        node.kind != Kind::Phi, id);
    };
    return getKey(a) < getKey(b);
  });
  removeTrivialPhis(used);
  if (budget.isSpent())
    return;
  forEachRoot([&](NodeId &root) { root = skipAliases(root); });
  for (NodeId id : used) {
    Node &node = graph.nodes[id];
    if (node.kind == Kind::Alias)
      continue;
    for (NodeId &operand : node.operands)
      operand = skipAliases(operand);
    graph.blocks[node.block].nodes.push_back(id);
  }
}

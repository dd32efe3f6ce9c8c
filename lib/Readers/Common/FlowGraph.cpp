//===- FlowGraph.cpp - Basic blocks as structured control flow ------------===//
//
// This follows the dominator tree. A block with one predecessor is emitted in
// place of the branch to it. Any other follows a `block` of the program, which
// the branches exit. The merge blocks and continue targets that the source
// names always follow their constructs, since invocations meet again there.
//
//===----------------------------------------------------------------------===//

#include "FlowGraph.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;

static constexpr uint32_t none = FlowBlock::none;
/// SPIR-V's universal limit on the nesting of constructs is 1023, and one
/// construct takes up to four bodies of the program.
static constexpr size_t maxOpenBodies = 4096;

std::vector<uint32_t> FlowGraph::findOrder() {
  std::vector<uint32_t> order;
  std::vector<bool> isSeen(blocks.size());
  llvm::SmallVector<std::pair<uint32_t, size_t>> stack{{0, 0}};
  isSeen[0] = true;
  while (!stack.empty()) {
    auto &[block, visited] = stack.back();
    llvm::ArrayRef<uint32_t> successors = blocks[block].successors;
    if (visited == successors.size()) {
      order.push_back(stack.pop_back_val().first);
      continue;
    }
    // Taking the last successor first keeps the order of the source.
    uint32_t next = successors[successors.size() - ++visited];
    if (!isSeen[next]) {
      isSeen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  std::reverse(order.begin(), order.end());
  for (auto [position, block] : llvm::enumerate(order))
    placements[block].order = position;
  for (uint32_t block : order) {
    for (uint32_t successor : blocks[block].successors) {
      Placement &target = placements[successor];
      target.predecessors.push_back(block);
      target.isLoopHeader |= target.order <= placements[block].order;
    }
  }
  return order;
}

/// Finds the natural loops, from the innermost on.
void FlowGraph::findLoops(llvm::ArrayRef<uint32_t> order) {
  // The outermost loop found so far around each block, with paths compressed.
  std::vector<uint32_t> outermost(blocks.size());
  std::iota(outermost.begin(), outermost.end(), 0);
  auto findOutermost = [&](uint32_t block) {
    while (outermost[block] != block)
      block = outermost[block] = outermost[outermost[block]];
    return block;
  };
  for (uint32_t header : llvm::reverse(order)) {
    if (!placements[header].isLoopHeader)
      continue;
    auto pending = placements[header].predecessors;
    while (!pending.empty()) {
      uint32_t block = findOutermost(pending.pop_back_val());
      if (placements[block].order <= placements[header].order)
        continue;
      placements[block].loop = outermost[block] = header;
      pending.append(placements[block].predecessors);
    }
  }
}

uint32_t FlowGraph::findCommonParent(uint32_t first, uint32_t second) const {
  while (first != second) {
    if (placements[first].order < placements[second].order)
      std::swap(first, second);
    first = placements[first].parent;
  }
  return first;
}

void FlowGraph::placeByPredecessors(uint32_t block) {
  Placement &placement = placements[block];
  for (uint32_t predecessor : llvm::reverse(placement.predecessors)) {
    if (placements[predecessor].order >= placement.order)
      continue;
    placement.isFollower = placement.parent != none;
    placement.parent = placement.isFollower
                           ? findCommonParent(placement.parent, predecessor)
                           : predecessor;
  }
  // What leaves a loop follows it, unless the source says where the loop ends.
  const Placement &parent = placements[placement.parent];
  for (uint32_t loop = parent.isLoopHeader ? placement.parent : parent.loop;
       loop != none && loop != placement.loop && blocks[loop].merge == none;
       loop = placements[loop].loop) {
    placement.parent = loop;
    placement.isFollower = placement.isAfterLoop = true;
  }
}

void FlowGraph::placeNamedBlocks(uint32_t header) {
  const FlowBlock &names = blocks[header];
  for (uint32_t block : {names.merge, names.continueTarget}) {
    if (block == none || placements[block].parent != none ||
        placements[block].order <= placements[header].order)
      continue;
    placements[block].parent = header;
    placements[block].isFollower = true;
    placements[block].isAfterLoop = block == names.merge;
  }
}

FlowGraph::FlowGraph(std::vector<FlowBlock> flowBlocks)
    : blocks(std::move(flowBlocks)), placements(blocks.size()) {
  std::vector<uint32_t> order = findOrder();
  findLoops(order);
  for (uint32_t block : order) {
    Placement &placement = placements[block];
    if (block != 0 && placement.parent == none)
      placeByPredecessors(block);
    if (placement.isFollower)
      placements[placement.parent].followers.push_back(block);
    placeNamedBlocks(block);
  }
  for (uint32_t header : order) {
    auto getRank = [&](uint32_t block) {
      return std::tuple(placements[block].isAfterLoop,
                        block == blocks[header].continueTarget,
                        placements[block].order);
    };
    llvm::sort(placements[header].followers,
               [&](uint32_t first, uint32_t second) {
                 return getRank(first) < getRank(second);
               });
  }
}

/// One walk over the nesting, on a stack of its own.
class FlowGraph::Emission {
public:
  Emission(const FlowGraph &graph, Builder &builder, BlockEmitter &emitter,
           Builder::Label escape)
      : graph(graph), builder(builder), emitter(emitter), escape(escape),
        labels(graph.blocks.size()) {}
  void run();

private:
  struct Task {
    enum class Kind : uint8_t { Branch, EndIf, EndLoop, Follow };
    Kind kind;
    uint32_t block;
    unsigned position = 0;
  };

  void enter(uint32_t block);
  void branch(uint32_t block, unsigned position);
  void giveUp(program::Unread::Cause cause);

  const FlowGraph &graph;
  Builder &builder;
  BlockEmitter &emitter;
  Builder::Label escape;
  llvm::SmallVector<Task> tasks;
  /// The open body to which a branch to each block exits.
  std::vector<Builder::Label> labels;
};

void FlowGraph::Emission::giveUp(program::Unread::Cause cause) {
  builder.unread({cause});
  emitter.emitSkipped();
  builder.exit(escape);
}

void FlowGraph::Emission::enter(uint32_t block) {
  const Placement &placement = graph.placements[block];
  if (tasks.size() + placement.followers.size() > maxOpenBodies)
    return giveUp(program::Unread::Cause::TooDeep);
  auto openFollowers = [&](bool isAfterLoop) {
    for (uint32_t follower : llvm::reverse(placement.followers)) {
      if (graph.placements[follower].isAfterLoop != isAfterLoop)
        continue;
      labels[follower] = builder.beginBlock();
      tasks.push_back({Task::Kind::Follow, follower});
    }
  };
  if (placement.isLoopHeader)
    emitter.placeLoop(block);
  openFollowers(/*isAfterLoop=*/true);
  if (placement.isLoopHeader) {
    labels[block] = builder.beginLoop();
    tasks.push_back({Task::Kind::EndLoop, block});
  }
  openFollowers(/*isAfterLoop=*/false);
  emitter.emitBlock(block);
  if (!graph.blocks[block].successors.empty())
    tasks.push_back({Task::Kind::Branch, block});
}

void FlowGraph::Emission::branch(uint32_t block, unsigned position) {
  llvm::ArrayRef<uint32_t> successors = graph.blocks[block].successors;
  if (position + 1 != successors.size()) {
    builder.beginIf(emitter.getCondition(block, position));
    tasks.push_back({Task::Kind::EndIf, block, position});
  }
  emitter.emitEdge(block, position);
  uint32_t target = successors[position];
  const Placement &placement = graph.placements[target];
  bool isForward = placement.order > graph.placements[block].order;
  if (isForward && !placement.isFollower)
    return enter(target);
  if (labels[target].node == noNode)
    return giveUp(program::Unread::Cause::Unstructured);
  builder.exit(labels[target]);
}

void FlowGraph::Emission::run() {
  enter(0);
  while (!tasks.empty()) {
    Task task = tasks.pop_back_val();
    if (task.kind != Task::Kind::Branch)
      builder.end();
    switch (task.kind) {
    case Task::Kind::Branch:
      branch(task.block, 0);
      break;
    case Task::Kind::EndIf:
      branch(task.block, task.position + 1);
      break;
    case Task::Kind::EndLoop:
      labels[task.block] = {};
      break;
    case Task::Kind::Follow:
      labels[task.block] = {};
      enter(task.block);
      break;
    }
  }
}

void FlowGraph::emit(Builder &builder, BlockEmitter &emitter,
                     Builder::Label escape) const {
  Emission(*this, builder, emitter, escape).run();
}

//===- FlowGraph.h - Basic blocks as structured control flow --------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_FLOWGRAPH_H
#define GPU_VALIDATION_LIB_READERS_COMMON_FLOWGRAPH_H

#include "Idioms.h"

namespace mlir::gpu_validation::readers {

/// A basic block. Blocks are named by their positions, and the first is where
/// control enters.
struct FlowBlock {
  static constexpr uint32_t none = UINT32_MAX;

  llvm::SmallVector<uint32_t, 2> successors = {};
  /// Where the invocations that part in this block's construct meet again, and
  /// where those of a loop meet before its next iteration, if the source says.
  uint32_t merge = none;
  uint32_t continueTarget = none;
};

/// Emits the contents of the blocks of a `FlowGraph`.
class BlockEmitter {
public:
  virtual ~BlockEmitter() = default;

  /// Sets the place of the loop that `block` heads.
  virtual void placeLoop(uint32_t block) = 0;
  /// Emits all of `block` but its branch. One with no successor must exit.
  virtual void emitBlock(uint32_t block) = 0;
  /// Whether control goes to the successor at `position`, if it goes to no
  /// earlier one. It is not asked of the last.
  virtual NodeId getCondition(uint32_t block, unsigned position) = 0;
  /// Passes on the values that the successor at `position` gets from `block`.
  virtual void emitEdge(uint32_t block, unsigned position) = 0;
  /// Stands in for blocks that are left out because they fit no nesting.
  virtual void emitSkipped() = 0;
};

/// Nests the blocks of one function or region.
class FlowGraph {
public:
  explicit FlowGraph(std::vector<FlowBlock> blocks);

  /// Emits each block that can be reached, once. A branch that fits no nesting
  /// becomes unread code and an exit to `escape`.
  void emit(Builder &builder, BlockEmitter &emitter,
            Builder::Label escape) const;

private:
  class Emission;

  /// Where a block stands in the nesting.
  struct Placement {
    /// Its position in reverse postorder, or none if it is never reached.
    uint32_t order = FlowBlock::none;
    /// The block in whose code it stands.
    uint32_t parent = FlowBlock::none;
    /// The header of the innermost loop around it, other than itself.
    uint32_t loop = FlowBlock::none;
    bool isLoopHeader = false;
    /// Branches reach it by an exit, so it is not emitted in place of one.
    bool isFollower = false;
    /// It follows the loop that its parent heads.
    bool isAfterLoop = false;
    llvm::SmallVector<uint32_t, 2> predecessors = {};
    /// The followers among its children, in the order of their emission.
    llvm::SmallVector<uint32_t, 2> followers = {};
  };

  std::vector<uint32_t> findOrder();
  void findLoops(llvm::ArrayRef<uint32_t> order);
  uint32_t findCommonParent(uint32_t first, uint32_t second) const;
  void placeByPredecessors(uint32_t block);
  void placeNamedBlocks(uint32_t header);

  std::vector<FlowBlock> blocks;
  std::vector<Placement> placements;
};

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_FLOWGRAPH_H

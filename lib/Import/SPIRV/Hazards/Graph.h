//===- Graph.h - An entry point as one graph of scalars -------------------===//
//
// Calls are expanded in place, small composites are taken apart, and function
// and private variables become values in SSA form. So optimized and unoptimized
// binaries look alike, and each call is judged with its own arguments.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_GRAPH_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_GRAPH_H

#include "SPIRV/Hazards/Survey.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpu_validation::import {

using NodeId = uint32_t;
using BlockId = uint32_t;
using ConstructId = uint32_t;
/// For any of the three. It is not one of `DenseMap`'s reserved keys.
constexpr uint32_t none = INT32_MAX;

/// Stands for a binding or another variable that invocations share.
using MemoryId = uint32_t;
constexpr MemoryId noMemory = 0, anyMemory = 1;

/// A scalar, or a composite that is not taken apart.
struct Node {
  enum class Kind : uint8_t {
    Constant,
    /// The local invocation id on axis `index`, or the flat index for axis 3.
    LocalId,
    WorkgroupId,
    SubgroupSize,
    SubgroupCount,
    /// A subgroup's id, or an invocation's within its subgroup.
    SubgroupId,
    /// Any other value that may differ between invocations by itself.
    Varying,
    /// An operation that `fold` may know.
    Arithmetic,
    /// Unknown, but the same for the same operands, as a load is.
    Opaque,
    /// Its operands match the predecessors of its block.
    Phi,
    /// While the graph is built: what cell `index` holds at the block's start.
    Pending,
    /// While the graph is built: the same as its operand.
    Alias,
  };

  Kind kind;
  BlockId block = 0;
  /// Where it comes from, if from one place.
  const Instruction *instruction = nullptr;
  SmallVector<NodeId, 2> operands = {};
  Opcode opcode = Opcode::OpNop;
  uint8_t width = 0;
  uint32_t index = 0;
  const Scalar *scalar = nullptr;
  /// The writable memory that it is read from.
  MemoryId memory = noMemory;
};

struct FlowBlock {
  /// Each once.
  SmallVector<BlockId, 2> predecessors;
  /// In the order of the terminator's operands.
  SmallVector<BlockId, 2> successors;
  /// For a switch, the value of each successor after the default.
  SmallVector<uint64_t, 0> cases;
  const Instruction *terminator = nullptr;
  NodeId condition = none;
  /// The nodes that a condition or a site depends on. Phis come first.
  SmallVector<NodeId, 0> nodes;
  /// The memory that it writes, or in which it may see the writes of others.
  SmallVector<MemoryId, 0> written;

  /// Its place in `Graph::order`.
  uint32_t position = none;
  /// The innermost construct around its terminator.
  ConstructId construct = none;
  /// The construct that ends at its start, if one does.
  ConstructId ends = none;
  bool isLoopHeader = false;
};

/// A selection, a loop, one iteration of a loop, or a call. The invocations
/// that enter it together and do not leave it early are together again at its
/// end.
struct Construct {
  ConstructId parent;
  uint32_t depth;
};

/// An instruction that a hazard can arise at.
struct Site {
  const Instruction *instruction;
  BlockId block;
  /// The division, the lane operand, the undefined constant, or the value that
  /// has an effect.
  NodeId node = none;
  /// What a lane use gives.
  NodeId result = none;
};

/// The blocks that a branch controls.
struct ControlledRegion {
  SmallVector<BlockId> blocks;
  /// Where the branch's paths have certainly met again, or `none`.
  BlockId end = none;
};

/// The blocks from which a loop's header can be reached again.
struct Loop {
  BlockId header;
  llvm::SmallSetVector<BlockId, 8> blocks = {};
  /// Those that can leave the loop.
  SmallVector<BlockId> exits = {};
};

/// A phi in a loop's header that each iteration advances by a step.
struct Counter {
  /// `none` if the loop has several ways in.
  NodeId start;
  NodeId step;
  /// The phi, advanced.
  NodeId next;
};

struct Graph {
  /// Nullopt if `budget` runs out.
  static std::optional<Graph> build(const Module &module,
                                    const EntryPoint &entry,
                                    const Survey &survey, Budget &budget);

  /// Follows only the edges that `isLive` accepts, if it is given.
  ControlledRegion
  findRegion(BlockId branch, Budget &budget,
             function_ref<bool(BlockId, BlockId)> isLive = {}) const;
  std::vector<Loop> findLoops(Budget &budget) const;
  std::optional<Counter> findCounter(const Loop &loop, NodeId phi) const;

  std::vector<Node> nodes;
  /// The first is the entry.
  std::vector<FlowBlock> blocks;
  /// Each block comes after those that dominate it.
  std::vector<BlockId> order;
  std::vector<Construct> constructs;

  std::vector<Site> barriers, divisions, laneUses, undefinedConstants;
  /// Where values leave the graph, as by a store. Kept only for lane uses.
  std::vector<Site> effects;
  /// What the calls hold that were too many to expand.
  Summary skipped;
  /// Constants that the binary does not spell out.
  std::vector<std::unique_ptr<Scalar>> scalars;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_GRAPH_H

//===- Propagation.h - Constants and dead code in a graph -----------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_PROPAGATION_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_PROPAGATION_H

#include "SPIRV/Hazards/Graph.h"

namespace mlir::gpu_validation::import {

/// What a propagation takes as given.
struct Assumptions {
  /// That the host leaves unset constants at their defaults.
  bool defaultsHold = true;
  /// One invocation's local id and flat index.
  std::optional<std::array<uint32_t, 4>> invocation = {};
  bool isFirstWorkgroup = false;
  /// That this is the first lane of the first subgroup.
  bool isFirstLane = false;
  /// Zero if it is not known.
  uint32_t subgroupSize = 0;
};

/// The values that are constant and the branches that go one way, by sparse
/// conditional constant propagation.
class Outcome {
public:
  /// One in which nothing is reached.
  explicit Outcome(const Graph &graph);
  /// Meaningless if `budget` runs out.
  static Outcome propagate(const Graph &graph, const Assumptions &assumptions,
                           Budget &budget);

  /// Keeps only what also holds in `other`.
  void join(const Outcome &other);

  Bits getValue(NodeId node) const { return values[node].value_or(Bits()); }
  bool isReached(BlockId block) const { return ways[block] != unreached; }
  bool isLive(BlockId from, BlockId to) const {
    return ways[from] == anyWay || ways[from] == to;
  }
  /// Whether the block ends in a branch that always goes the same way.
  bool isDecided(BlockId block) const {
    return graph->blocks[block].condition != none && ways[block] < none;
  }

private:
  friend class LoopRunner;
  static constexpr BlockId unreached = none + 1, anyWay = none + 2;
  /// Nullopt until a value is seen.
  using Lattice = std::optional<Bits>;

  static bool join(Lattice &value, Lattice other);
  static bool join(BlockId &way, BlockId other);
  Lattice evaluate(const Node &node, const Assumptions &assumptions) const;
  /// The join of the operands that come from the predecessors accepted.
  Lattice evaluatePhi(const Node &phi,
                      function_ref<bool(BlockId)> accept) const;
  BlockId chooseWay(const FlowBlock &block) const;

  const Graph *graph;
  std::vector<Lattice> values;
  /// The one successor that each block goes to, `unreached` or `anyWay`.
  std::vector<BlockId> ways;
};

/// Runs a loop whose exits depend only on constants, iteration by iteration. It
/// steps over the inner branches that it cannot decide.
class LoopRunner {
public:
  LoopRunner(const Graph &graph, Budget &budget)
      : graph(graph), budget(budget) {}

  /// Calls `visit` after each block, with the values at that time. Returns the
  /// block that leaves the loop, or `none` if the run did not get that far.
  BlockId run(const Loop &loop, const Outcome &start,
              const Assumptions &assumptions,
              function_ref<void(BlockId, const Outcome &)> visit);
  /// Whether some run has stepped over `block`.
  bool wasSkipped(BlockId block) const { return skipped.contains(block); }

private:
  BlockId stepOver(BlockId branch, const Outcome &start, Outcome &state);

  const Graph &graph;
  Budget &budget;
  DenseMap<BlockId, ControlledRegion> regions;
  DenseSet<BlockId> skipped;
};

/// Finds the unset constants that values and the reaching of blocks rest on.
class DefaultTracer {
public:
  /// `isDecided` tells the branches that the defaults may have decided.
  DefaultTracer(const Graph &graph, const EntryPoint &entry, Budget &budget,
                function_ref<bool(BlockId)> isDecided);

  Defaults trace(ArrayRef<NodeId> values, ArrayRef<BlockId> blocks = {}) const;

private:
  const Graph &graph;
  const EntryPoint &entry;
  Budget &budget;
  bool hasDefaults;
  /// The conditions that decide whether each block is reached, and by which
  /// edge.
  DenseMap<BlockId, SmallVector<NodeId, 2>> guards, selectors;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_PROPAGATION_H

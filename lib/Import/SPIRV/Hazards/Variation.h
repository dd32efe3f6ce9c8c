//===- Variation.h - What follows from values that vary -------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_VARIATION_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_VARIATION_H

#include "SPIRV/Hazards/Propagation.h"

namespace mlir::gpu_validation::import {

/// Spreads "may vary" from some nodes to the values that are computed from
/// them, to the branches on those, and to the phis that those branches choose
/// for.
class Variation {
public:
  struct Rules {
    function_ref<bool(const Node &)> isSource;
    /// The operands through which a node can come to vary, if not all of them.
    function_ref<std::optional<SmallVector<NodeId, 2>>(const Node &)>
        narrowOperands = {};
    /// Branches that are known to go one way for all, whatever their condition.
    function_ref<bool(BlockId)> isUniformBranch = {};
  };
  Variation(const Graph &graph, const Outcome &outcome, const Rules &rules,
            Budget &budget);

  /// The varying branches that decide whether `block` is reached.
  ArrayRef<BlockId> getBranches(BlockId block) const { return branches[block]; }
  /// The way from a source to `node`, which varies.
  SmallVector<NodeId> getTrail(NodeId node) const;
  bool varies(NodeId node) const { return causes[node] != none; }
  /// Whether a varying branch may decide by which edge `block` is reached.
  bool hasVaryingEdge(BlockId block) const { return selectors[block] != none; }

private:
  NodeId findCause(NodeId id, const Rules &rules) const;
  NodeId findPhiCause(const Node &phi) const;

  const Graph &graph;
  const Outcome &outcome;
  /// The node that makes each vary, which for a source is itself, or `none`.
  std::vector<NodeId> causes;
  std::vector<SmallVector<BlockId, 1>> branches;
  /// For each block, a varying condition that decides how it is reached.
  std::vector<NodeId> selectors;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_VARIATION_H

//===- LaneResults.h - Whether what a shuffle gives is used ---------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_LANERESULTS_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_LANERESULTS_H

#include "SPIRV/Hazards/Hazards.h"
#include "SPIRV/Hazards/Variation.h"

namespace mlir::gpu_validation::import {

/// Reading a lane beyond the subgroup only gives an undefined value, which the
/// code may discard. This follows such values in the first lane, which every
/// subgroup has, to the effects that no test of the subgroup's shape guards.
class LaneResults : HazardContext {
public:
  /// `byShape` spreads from the nodes that show the subgroup's shape.
  LaneResults(const HazardContext &context, const Variation &byShape);

  /// The position of the last of `results` that has such an effect.
  std::optional<size_t> findLastUsed(ArrayRef<NodeId> results) const;

private:
  /// One more than the position of the last result that a value rests on, or 0.
  using Rank = uint32_t;

  Variation findGuards(const Variation &byShape) const;
  bool isMask(const Node &user, NodeId operand) const;
  Rank getPhiRank(const Node &phi, ArrayRef<Rank> ranks) const;
  Rank getRank(const Node &node, ArrayRef<Rank> ranks) const;

  Outcome firstLane;
  /// What depends on the shape even in the first lane.
  Variation guards;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_LANERESULTS_H

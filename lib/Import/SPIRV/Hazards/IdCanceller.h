//===- IdCanceller.h - Results from which the local id drops out ----------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_IDCANCELLER_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_IDCANCELLER_H

#include "SPIRV/Hazards/Hazards.h"

namespace mlir::gpu_validation::import {

/// Recognizes operations on invocation ids whose result is the same throughout
/// a workgroup of known size. It assumes that sums of ids do not wrap around.
class IdCanceller : HazardContext {
public:
  using Operands = SmallVector<NodeId, 2>;
  explicit IdCanceller(const HazardContext &context);

  /// If an id drops out of `node`, the values that it then depends on.
  std::optional<Operands> narrow(const Node &node) const;

private:
  bool isMultiple(NodeId id, int64_t size, int64_t offset = 0) const;
  std::optional<int64_t> countValues(NodeId id) const;
  std::optional<Operands> narrowGlobalId(const Node &node) const;
  Operands findTerms(NodeId sum, BlockId user, Operands &others) const;
  std::optional<Operands> narrowDifference(const Node &node) const;

  DenseMap<BlockId, const Loop *> loopsByHeader;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_IDCANCELLER_H

//===- Lanes.h - What ops assume of the subgroup size ---------------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_LANES_H
#define GPU_VALIDATION_LIB_ANALYSIS_LANES_H

#include "ControlFlow.h"
#include "gpu-validation/Analysis/Needs.h"

namespace mlir::gpu_validation {

/// A width, a cluster size or a lane that an op names.
struct LaneSite {
  Operation *op;
  LaneUse::Kind kind;
  /// Null where an attribute gives `constant`.
  Value value;
  int64_t constant = 0;
};

/// Adds the sites of an op of the gpu or the spirv dialect.
void findLaneSites(Operation *op, std::vector<LaneSite> &sites);

/// What `site` asks at each subgroup size at which `guards` let it run, in a
/// function that is reached through `frame`.
SmallVector<LaneUse, 1>
evaluateLaneSite(const LaneSite &site, const Frame *frame, const Guards &guards,
                 const Scenario &dispatch, SymbolTableCollection &symbols);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_LANES_H

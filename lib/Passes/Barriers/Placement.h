//===- Placement.h - Inserting and removing barriers ----------------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_BARRIERS_PLACEMENT_H
#define GPU_VALIDATION_LIB_PASSES_BARRIERS_PLACEMENT_H

#include "gpu-validation/Tooling/Validate.h"

namespace mlir::gpu_validation {

struct PlacementOptions {
  bool inserts = true;
  bool removes = true;
  AnalysisOptions analysis = {};
  CheckOptions checks = {};
};

/// Edits the barriers of the kernels under `root`, and emits a remark for each
/// edit. Returns results that hold the races which remain, and no more.
llvm::Expected<std::vector<Result>>
placeBarriers(Operation *root, MutableArrayRef<DeviceSelector> devices,
              const PlacementOptions &options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_BARRIERS_PLACEMENT_H

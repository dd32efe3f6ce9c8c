//===- HostRelations.h - The arithmetic of a launch, as formulas ----------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_HOSTRELATIONS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_HOSTRELATIONS_H

#include "HostRanges.h"
#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// Fills in the relations of `launch`, whose op has the group counts `grid`.
void addRelations(Launch &launch, ArrayRef<Value> grid, ValueRange arguments,
                  HostRanges &ranges);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_HOSTRELATIONS_H

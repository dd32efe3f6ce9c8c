//===- ChipAttributes.h - What only CUDA and ROCm read --------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_CHIPATTRIBUTES_H
#define GPU_VALIDATION_LIB_READERS_MLIR_CHIPATTRIBUTES_H

#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// Reads the launch bounds and the clusters that a function's attributes state.
void readChipAttributes(Kernel &kernel);
/// Gives `kernel` the size that a launch bound requires, if nothing else gives
/// it one.
void takeSizeFromBounds(Kernel &kernel);
/// Whether `op` works only on a chip with clusters of workgroups.
bool usesClusters(Operation *op);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_CHIPATTRIBUTES_H

//===- MatrixAlignment.h - Where cooperative matrices lie in memory -------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_MATRIXALIGNMENT_H
#define GPU_VALIDATION_LIB_READERS_MLIR_MATRIXALIGNMENT_H

#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// Adds a fault for each load or store of a cooperative matrix whose pointer or
/// stride is misaligned, whatever values are unknown. It reads the kernel's
/// behaviour, and so serves every language.
void checkMatrixAlignment(Kernel &kernel);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_MATRIXALIGNMENT_H

//===- SPIRVLimits.h - SPIR-V's own limits --------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SPIRVLIMITS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SPIRVLIMITS_H

#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

// From the SPIR-V specification, "Universal Limits".
constexpr size_t maxParameters = 255;
constexpr size_t maxMembers = 16383;
constexpr size_t maxGlobalVariables = 65535;
constexpr size_t maxLocalVariables = 524287;

/// Adds a fault if `subject` has more than `limit` of `what`.
void requireAtMost(uint64_t count, size_t limit, const Twine &subject,
                   StringRef what, Location location, Needs &needs);

/// Adds a fault if `compile` would declare too many variables for `kernel`.
void checkVariableCount(Kernel &kernel);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SPIRVLIMITS_H

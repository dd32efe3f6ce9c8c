//===- SPIRVLimits.h - SPIR-V's own limits --------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SPIRVLIMITS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SPIRVLIMITS_H

#include "gpu-validation/Kernel/Needs.h"
#include "gpu-validation/Vulkan/UniversalLimits.h"

namespace mlir::gpu_validation {

/// Adds a fault if `subject` has more than `limit` of `what`.
void requireAtMost(uint64_t count, size_t limit, const Twine &subject,
                   StringRef what, Location location, Needs &needs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SPIRVLIMITS_H

//===- UniversalLimits.h - SPIR-V's own limits ----------------------------===//

#ifndef GPU_VALIDATION_VULKAN_UNIVERSALLIMITS_H
#define GPU_VALIDATION_VULKAN_UNIVERSALLIMITS_H

#include <cstddef>

namespace mlir::gpu_validation {

// From the SPIR-V specification, "Universal Limits".
constexpr size_t maxParameters = 255;
constexpr size_t maxMembers = 16383;
constexpr size_t maxGlobalVariables = 65535;
constexpr size_t maxLocalVariables = 524287;

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_VULKAN_UNIVERSALLIMITS_H

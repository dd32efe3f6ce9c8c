//===- WebGPU.h - WebGPU's names for limits and features ------------------===//

#ifndef GPU_VALIDATION_DEVICE_WEBGPU_H
#define GPU_VALIDATION_DEVICE_WEBGPU_H

#include "gpu-validation/Device/Device.h"

namespace mlir::gpu_validation {

inline bool isCompatibilityMode(const Device &device) {
  return device.isWebGPU() &&
         device.supports(Feature::coreFeaturesAndLimits) != Support::Yes;
}

/// Such as "maxComputeWorkgroupStorageSize". Empty if WebGPU lacks the limit.
llvm::StringRef getWebGPUName(Limit limit, unsigned axis = 0);
/// The optional feature of WebGPU that brings `feature`, such as "shader-f16".
/// Empty if there is none.
llvm::StringRef getWebGPUName(Feature feature);
llvm::StringRef getWebGPUName(SubgroupFeature feature);

/// Writes the `GPUDeviceDescriptor`, as JSON, that asks an adapter whose
/// defaults are `base` for the features and limits of `wanted`.
void writeWebGPUDescriptor(const Device &wanted, const Device &base,
                           llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DEVICE_WEBGPU_H

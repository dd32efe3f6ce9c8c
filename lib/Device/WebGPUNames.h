//===- WebGPUNames.h - WebGPU's names in settings -------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_WEBGPUNAMES_H
#define GPU_VALIDATION_LIB_DEVICE_WEBGPUNAMES_H

#include "Fields.h"

namespace mlir::gpu_validation {

/// A limit of WebGPU, and the field that holds it.
struct WebGPULimit {
  llvm::StringRef name;
  Slot index;
  /// The one axis that it gives. If absent, it gives all that the field has.
  std::optional<unsigned> axis = {};
};
llvm::ArrayRef<WebGPULimit> getWebGPULimits();

/// An optional feature of WebGPU, and the features that stand for it.
struct WebGPUFeature {
  /// Whether `fields` have it.
  bool isIn(const DeviceFields &fields) const;

  llvm::StringRef name;
  /// The first tells whether a device has it.
  llvm::ArrayRef<Slot> features;
  /// The classes of subgroup operations that it brings.
  uint32_t operations = 0;
};
llvm::ArrayRef<WebGPUFeature> getWebGPUFeatures();

/// The names of WebGPU's other limits and features, which no check reads. They
/// may be set, so that a program's whole request can be.
llvm::ArrayRef<llvm::StringRef> getUncheckedWebGPUNames();

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_WEBGPUNAMES_H

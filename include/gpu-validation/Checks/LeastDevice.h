//===- LeastDevice.h - The weakest device that serves ---------------------===//

#ifndef GPU_VALIDATION_CHECKS_LEASTDEVICE_H
#define GPU_VALIDATION_CHECKS_LEASTDEVICE_H

#include "gpu-validation/Checks/Checks.h"

namespace mlir::gpu_validation {

/// A field that a kernel forces above the core minimum.
struct RaisedField {
  std::string field;
  /// As `Device::set` takes it.
  std::string value;
  const Kernel *kernel;
};

struct LeastDevice {
  Device device;
  std::vector<RaisedField> raised;
};

/// The oldest Vulkan version, with the fewest additions, that has all that
/// `kernels` need. They may still fail on it, for faults that no device mends.
LeastDevice findLeastDevice(ArrayRef<const Kernel *> kernels,
                            const CheckOptions &options = {});

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_LEASTDEVICE_H

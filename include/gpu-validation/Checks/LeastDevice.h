//===- LeastDevice.h - The weakest device that serves ---------------------===//

#ifndef GPU_VALIDATION_CHECKS_LEASTDEVICE_H
#define GPU_VALIDATION_CHECKS_LEASTDEVICE_H

#include "gpu-validation/Checks/Checks.h"

namespace mlir::gpu_validation {

/// A field that a kernel forces above the core minimum.
struct RaisedField {
  /// In the words of the device's API.
  std::string field;
  /// As `Device::set` takes it.
  std::string value;
  const Kernel *kernel;
};

struct LeastDevice {
  Device device;
  std::vector<RaisedField> raised;
  /// The kernels whose workgroup size is only the default 1 of a specialization
  /// constant. What would follow from their size is left out.
  std::vector<const Kernel *> unsized = {};
};

/// The oldest Vulkan version, with the fewest additions, that has all that
/// `kernels` need. They may still fail on it, for faults that no device mends.
LeastDevice findLeastDevice(ArrayRef<const Kernel *> kernels,
                            const CheckOptions &options = {});
/// The same for WebGPU: `base`, with the fewest of the limits and optional
/// features that a program can ask for.
LeastDevice findLeastWebGPUDevice(ArrayRef<const Kernel *> kernels,
                                  const Device &base,
                                  const CheckOptions &options = {});

/// Whether a device with `results` runs the kernels as surely as the least
/// device does: it has no error or doubt beyond those in `onLeast`.
bool isAsGoodAs(ArrayRef<Result> results, ArrayRef<Result> onLeast);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_LEASTDEVICE_H

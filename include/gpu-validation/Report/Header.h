//===- Header.h - Conditions and layouts as a header for C ----------------===//

#ifndef GPU_VALIDATION_REPORT_HEADER_H
#define GPU_VALIDATION_REPORT_HEADER_H

#include "gpu-validation/Checks/Finding.h"
#include "gpu-validation/Device/Device.h"
#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// One variant of a kernel.
struct HeaderKernel {
  const Kernel *kernel;
  /// One for each device, worded and with its file and variant.
  std::vector<Result> results;
  std::vector<Device> devices;
};

/// Writes a header for C99 and C++. Each kernel gets a function that tests a
/// dispatch, and a struct for each uniform and push-constant block.
void writeHeader(ArrayRef<HeaderKernel> kernels, raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_HEADER_H

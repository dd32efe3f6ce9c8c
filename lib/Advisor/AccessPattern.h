//===- AccessPattern.h - How a kernel's indices move through memory -------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_ACCESSPATTERN_H
#define GPU_VALIDATION_LIB_ADVISOR_ACCESSPATTERN_H

#include "gpu-validation/Advisor/Sizes.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

struct AccessPattern {
  /// The axes on which the kernel reads its position.
  std::array<bool, 3> usesAxis = {};
  /// The axis along which neighbouring invocations mostly read, and write,
  /// neighbouring elements of buffers; nullopt if there is none.
  std::optional<unsigned> readAxis, writeAxis;
  /// The largest size for which the local ids that index workgroup memory stay
  /// inside it.
  WorkgroupSize largestSize = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
};

/// Reads a function or `gpu.launch` outside the spirv dialect, with the
/// functions that it calls. The result guides advice, and proves nothing.
AccessPattern readAccessPattern(Operation *kernel);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_ACCESSPATTERN_H

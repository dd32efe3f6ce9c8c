//===- AccessPattern.h - How a kernel's indices move through memory -------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_ACCESSPATTERN_H
#define GPU_VALIDATION_LIB_ADVISOR_ACCESSPATTERN_H

#include "gpu-validation/Advisor/Sizes.h"

namespace mlir::gpu_validation {

namespace program {
struct Program;
} // namespace program

/// How much a value changes from one invocation to the next, on each axis.
using Slope = std::array<double, 3>;

/// One access to a buffer.
struct BufferAccess {
  /// The slope of its address, in bytes.
  Slope strides = {};
  /// How often an invocation makes it, given the loops around it.
  double count = 1;
  bool writes = false;
};

struct AccessPattern {
  /// The axes on which the kernel reads its position.
  std::array<bool, 3> usesAxis = {};
  std::vector<BufferAccess> accesses;
  /// How often an invocation runs the body of its busiest loop.
  double iterations = 1;
  /// The largest size for which the local ids that index workgroup memory stay
  /// inside it.
  WorkgroupSize largestSize = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
};

/// Reads a kernel that has `ownSize`, if that is known. The result guides
/// advice, and proves nothing.
AccessPattern readAccessPattern(const program::Program &program,
                                std::optional<WorkgroupSize> ownSize);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_ACCESSPATTERN_H

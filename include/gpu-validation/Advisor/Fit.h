//===- Fit.h - Fitting a kernel to a device -------------------------------===//

#ifndef GPU_VALIDATION_ADVISOR_FIT_H
#define GPU_VALIDATION_ADVISOR_FIT_H

#include "gpu-validation/Advisor/Sizes.h"
#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// The size that `advise` gives for `kernel`, for a note on a workgroup error;
/// nullopt if no size mends the kernel.
std::optional<WorkgroupSize> suggestWorkgroupSize(const Kernel &kernel,
                                                  const Device &device);

/// Whether `kernel` is a shader whose workgroup memory may be computed from its
/// size, which the imported interface does not show.
bool hasOpaqueMemory(const Kernel &kernel);

/// A change of a kernel's workgroup size.
struct Resize {
  WorkgroupSize from;
  WorkgroupSize to;
  /// The new size does not divide the old, so surplus invocations are skipped.
  bool guarded = false;
  /// Tells the user of the change. Lower case, no full stop.
  std::string remark;
};

/// At most one of the two is set; neither, if there was nothing to do.
struct FitOutcome {
  std::optional<Resize> resize;
  /// Why a kernel that is too large must keep its size.
  std::optional<Clue> obstacle;
};

/// If the workgroup of `kernel` is too large for `device`, shrinks it and
/// rewrites its launches so that the same global indices do the same work. That
/// needs a kernel whose invocations are independent and see their position only
/// as a global index.
///
/// After a resize, `kernel` is stale, while the other kernels of its analysis
/// remain valid. New ops are of the arith, gpu and scf dialects.
FitOutcome fitWorkgroup(const Kernel &kernel, const Device &device);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_ADVISOR_FIT_H

//===- SubgroupSweep.h - One result for all subgroup sizes ----------------===//

#ifndef GPU_VALIDATION_CHECKS_SUBGROUPSWEEP_H
#define GPU_VALIDATION_CHECKS_SUBGROUPSWEEP_H

#include "gpu-validation/Checks/CodeFindings.h"

namespace mlir::gpu_validation {

/// Judges one kernel at each subgroup size of a device. Where a constant holds
/// that size, the kernel is built anew for each, and so is added several times.
class SubgroupSweep {
public:
  SubgroupSweep(Device device, CheckOptions options)
      : device(std::move(device)), options(std::move(options)) {}

  /// Judges `kernel`, as it is built for `sizes`. It need not outlive the call.
  void add(const Kernel &kernel, uint32_t sizes = allSubgroupSizes);
  /// What breaks at only some sizes is a warning, unless the host can require a
  /// size at which nothing does.
  Result finish() &&;

  const Device &getDevice() const { return device; }

private:
  void plan();
  void showOneOfEachPlace();

  Device device;
  CheckOptions options;
  Result result;
  SourceLocation location;
  std::vector<SizedProofs> proofs;
  /// The requirements of each form of the kernel, with its sizes.
  SmallVector<std::pair<uint32_t, Requirements>, 1> requirements;
  /// The sizes that were judged, those that the kernel may meet if its host
  /// requires none, and those that its host can require.
  uint32_t assessed = 0, unasked = 0, requirable = 0;
  bool isBuiltForEachSize = false, requiresSize = false, hasProofs = false;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_SUBGROUPSWEEP_H

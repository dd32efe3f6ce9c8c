//===- Chips.h - CUDA's and ROCm's chips ----------------------------------===//

#ifndef GPU_VALIDATION_DEVICE_CHIPS_H
#define GPU_VALIDATION_DEVICE_CHIPS_H

#include "gpu-validation/Device/Device.h"

namespace mlir::gpu_validation {

/// Whether `device` stands for a chip of CUDA or ROCm, such as `sm_80`.
/// Vulkan's rules on ops, bindings and features do not hold for it.
bool isChip(const Device &device);
bool isCUDA(const Device &device);

/// The chip of this name. For an unknown one it has its maker's usual limits.
Device getChip(llvm::StringRef name, bool isCUDA);
bool isUnknownChip(const Device &device);

/// What a kernel must keep to run on each of `chips`, of which there is at
/// least one.
Device getCommonChip(llvm::ArrayRef<Device> chips);

/// The limits of a chip that Vulkan has no name for.
struct ChipLimits {
  /// Whose attributes count. Both do for the chips of a module with several
  /// targets.
  bool isCUDA = false, isROCm = false;
  /// The stack of one invocation.
  int64_t stackBytes = 0;
  /// The workgroups in a cluster that any host may ask for. Zero if the chip
  /// has no clusters.
  int64_t portableClusterGroups = 0;
  /// The same for a host that opts in to more, if a source states it.
  std::optional<int64_t> clusterGroups = 0;
};
ChipLimits getChipLimits(const Device &device);

/// How much of a chip's workgroup memory a kernel may declare with a fixed
/// size.
uint64_t getStaticMemoryLimit(const Device &device);

/// What CUDA gives a kernel whose host does not opt in to more.
constexpr uint64_t usualCUDAMemory = 49152;

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DEVICE_CHIPS_H

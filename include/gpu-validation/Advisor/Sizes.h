//===- Sizes.h - Workgroup and dispatch arithmetic ------------------------===//

#ifndef GPU_VALIDATION_ADVISOR_SIZES_H
#define GPU_VALIDATION_ADVISOR_SIZES_H

#include "gpu-validation/Device/Device.h"

#include <array>

namespace mlir::gpu_validation {

/// A size in one to three dimensions. Missing axes are 1.
struct Size {
  constexpr Size(uint64_t x = 1, uint64_t y = 1, uint64_t z = 1)
      : axes{x, y, z} {}

  uint64_t operator[](unsigned axis) const { return axes[axis]; }
  uint64_t &operator[](unsigned axis) { return axes[axis]; }
  /// The product of the axes. It saturates at `UINT64_MAX`.
  uint64_t getTotal() const;
  /// "256", "16x16" or "8x8x4".
  std::string str() const;

  friend bool operator==(Size a, Size b) { return a.axes == b.axes; }
  friend bool operator!=(Size a, Size b) { return a.axes != b.axes; }

  std::array<uint64_t, 3> axes;
};

/// The invocations of one workgroup.
struct WorkgroupSize : Size {
  using Size::Size;

  /// Whether all of `devices` allow it. A size with a zero axis never fits.
  bool fits(llvm::ArrayRef<Device> devices) const;
};

/// The workgroups of one dispatch.
struct DispatchSize : Size {
  using Size::Size;

  /// Whether all of `devices` allow it. An empty dispatch does no work, but is
  /// legal.
  bool fits(llvm::ArrayRef<Device> devices) const;
  /// A dispatch of at least as many workgroups that fits, with the excess of
  /// each axis moved to the next; nullopt if there is none. The kernel has to
  /// undo the fold and skip the surplus.
  std::optional<DispatchSize> fold(llvm::ArrayRef<Device> devices) const;
  /// "dispatch(3x4x1)".
  std::string str() const;
};

/// The fewest workgroups that cover `problem`, a number of invocations for each
/// axis; nullopt if `size` has a zero axis.
std::optional<DispatchSize> getCoveringGroups(Size problem, WorkgroupSize size);

/// What a workgroup's size should be a multiple of: the largest subgroup size
/// of `devices`. Where that is not known, the vendor's usual one stands in.
uint64_t getPreferredMultiple(llvm::ArrayRef<Device> devices);

/// The smallest value that `limit` has on any of `devices`.
uint64_t getCommonLimit(llvm::ArrayRef<Device> devices, Limit limit,
                        unsigned axis = 0);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_ADVISOR_SIZES_H

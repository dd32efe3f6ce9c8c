//===- MemoryLayout.h - The size of a type that states no layout ----------===//

#ifndef GPU_VALIDATION_VULKAN_MEMORYLAYOUT_H
#define GPU_VALIDATION_VULKAN_MEMORYLAYOUT_H

#include "gpu-validation/Support/Quantity.h"

namespace mlir::gpu_validation::vulkan {

/// The size of a type in workgroup or private memory: with no padding, and by
/// the std430 rules, which WGSL shares. By default it is unknown.
struct MemoryLayout {
  static MemoryLayout scalar(int64_t bytes) {
    return {bytes, bytes, bytes, bytes == 1, bytes == 2};
  }
  /// A boolean takes four bytes (Vulkan, "Workgroup" storage size).
  static MemoryLayout boolean() { return scalar(4); }
  /// A vector, or an array, of this type.
  MemoryLayout vector(int64_t length) const;
  MemoryLayout array(const Quantity &length) const;
  /// A struct starts as `emptyStruct`, takes its members, and is then padded.
  static MemoryLayout emptyStruct() { return {0, 0, 1}; }
  void addMember(const MemoryLayout &member);
  void pad() { bytes = bytes.alignTo(alignment); }

  Quantity packedBytes;
  Quantity bytes;
  int64_t alignment = 4;
  bool has8BitElements = false;
  bool has16BitElements = false;
};

} // namespace mlir::gpu_validation::vulkan

#endif // GPU_VALIDATION_VULKAN_MEMORYLAYOUT_H

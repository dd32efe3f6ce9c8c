//===- MemoryLayout.cpp - The size of a type that states no layout --------===//

#include "gpu-validation/Vulkan/MemoryLayout.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::vulkan;

MemoryLayout MemoryLayout::vector(int64_t length) const {
  // Longer vectors than four are laid out as arrays.
  if (length < 2 || length > 4)
    return array(length);
  MemoryLayout result = *this;
  result.packedBytes = packedBytes * length;
  result.bytes = bytes * length;
  result.alignment = (Quantity(alignment) * (length == 2 ? 2 : 4)).getMin();
  return result;
}

MemoryLayout MemoryLayout::array(const Quantity &length) const {
  MemoryLayout result = *this;
  result.packedBytes = packedBytes * length;
  result.bytes = bytes.alignTo(alignment) * length;
  return result;
}

void MemoryLayout::addMember(const MemoryLayout &member) {
  packedBytes = packedBytes + member.packedBytes;
  bytes = bytes.alignTo(member.alignment) + member.bytes;
  alignment = std::max(alignment, member.alignment);
  has8BitElements |= member.has8BitElements;
  has16BitElements |= member.has16BitElements;
}

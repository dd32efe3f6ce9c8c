//===- BlockLayouts.h - The layout rules that a block keeps ---------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_BLOCKLAYOUTS_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_BLOCKLAYOUTS_H

#include "SPIRV/Module.h"

namespace mlir::gpu_validation::import {

/// Judges offsets and strides by Vulkan's "Offset and Stride Assignment".
class BlockLayouts {
public:
  /// A uniform buffer has the extended alignment, and other blocks the base.
  enum class Alignment : uint8_t { Base, Extended };
  BlockLayouts(const Module &module, Alignment alignment);

  /// Whether `block` keeps the rules, with the relaxed block layout.
  bool fits(Id block) const { return get(block).starts & 1; }
  /// Whether it has a vector that only the relaxed block layout allows.
  bool isRelaxed(Id block) const { return get(block).isRelaxed; }

private:
  /// What the reader does not know of a type breaks no rule.
  struct Facts {
    /// As a matrix is column-major, and row-major. Powers of two.
    std::array<uint32_t, 2> alignments = {1, 1};
    /// Bit n says that the type keeps the rules at an offset of n modulo 16.
    uint16_t starts = UINT16_MAX;
    bool isRelaxed = false;
    /// Up to the end of the last scalar. For an array, up to the start of the
    /// last of its innermost elements.
    Number bytes;
    /// Whether an array's stride is no multiple of each of the alignments.
    std::array<bool, 2> hasBadStride = {};
  };
  const Facts &get(Id type) const;
  uint32_t extend(uint32_t alignment) const;
  Facts measure(const Instruction &type) const;
  Facts measureArray(const Instruction &type) const;
  Facts measureStruct(const Instruction &type) const;
  Number getMemberBytes(const Instruction &type, uint32_t member) const;

  const Module &module;
  const Binary &binary;
  Alignment alignment;
  /// By the position of the type's instruction.
  DenseMap<uint32_t, Facts> facts;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_BLOCKLAYOUTS_H

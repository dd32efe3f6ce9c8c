//===- Number.h - Sizes that may rest on defaults -------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_NUMBER_H
#define GPU_VALIDATION_LIB_IMPORT_NUMBER_H

#include "gpu-validation/Support/Quantity.h"

namespace mlir::gpu_validation::import {

/// The former name of `Quantity` in this folder.
using Number = Quantity;

/// The size of a type in workgroup memory: with no padding, and by the std430
/// rules, which WGSL shares.
struct Layout {
  static Layout scalar(int64_t bytes) { return {bytes, bytes, bytes}; }
  /// A vector, or an array, of this type.
  Layout vector(int64_t length) const;
  Layout array(const Number &length) const;
  /// A struct starts as `emptyStruct`, takes its members, and is then padded.
  static Layout emptyStruct() { return {0, 0, 1}; }
  void addMember(const Layout &member);
  void pad() { bytes = bytes.alignTo(alignment); }

  Number packedBytes;
  Number bytes;
  int64_t alignment = 4;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_NUMBER_H

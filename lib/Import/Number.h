//===- Number.h - Sizes that may rest on defaults -------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_NUMBER_H
#define GPU_VALIDATION_LIB_IMPORT_NUMBER_H

#include "llvm/ADT/SmallBitVector.h"

#include <cstdint>
#include <optional>

namespace mlir::gpu_validation::import {

/// Constants that the user did not set, by their index in a `Specializer`.
using Defaults = llvm::SmallBitVector;

/// A number, if it is known, and the unset constants that it depends on.
/// Arithmetic is for sizes, which are not negative, and saturates.
struct Number {
  Number() = default;
  Number(int64_t value) : value(value) {}
  Number(std::optional<int64_t> value, Defaults defaults)
      : value(value), defaults(std::move(defaults)) {}

  Number operator+(const Number &other) const;
  Number operator*(const Number &other) const;
  Number max(const Number &other) const;
  Number alignTo(int64_t alignment) const;

  std::optional<int64_t> value;
  Defaults defaults;
};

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

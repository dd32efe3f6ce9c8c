//===- Floats.h - The opaque nodes that are known functions of floats -----===//

#ifndef GPU_VALIDATION_KERNEL_FLOATS_H
#define GPU_VALIDATION_KERNEL_FLOATS_H

#include "gpu-validation/Kernel/Node.h"

#include <optional>

namespace mlir::gpu_validation::program {

/// The functions of floats whose ranges are followed.
enum class FloatFunction : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  MulAdd,
  Negate,
  Abs,
  // These three ignore an operand that is NaN.
  Min,
  Max,
  Clamp,
  // These two give NaN if an operand is NaN.
  Minimum,
  Maximum,
  /// A clamp to the range from 0 to 1.
  Saturate,
  Floor,
  Ceil,
  Truncate,
  /// To the nearest integer, whichever way a tie goes.
  Round,
  Fract,
  /// Its result is 0 or 1.
  Step,
  /// To a float of another width.
  Convert,
  FromSigned,
  FromUnsigned,
  ToSigned,
  ToUnsigned,
  // What these give for NaN is left open.
  Equal,
  Unequal,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
};

/// An operation on floats of IEEE 754, with 32 or 64 bits.
struct FloatOperation {
  FloatFunction function;
  /// The language lets a device assume that no float is NaN, as Vulkan and WGSL
  /// do.
  bool assumesNumbers = false;
};

/// What `node` computes, if `Builder::addFloat` has made it.
std::optional<FloatOperation> getFloatOperation(const Node &node);

constexpr bool convertsToInteger(FloatFunction function) {
  return function == FloatFunction::ToSigned ||
         function == FloatFunction::ToUnsigned;
}
constexpr bool convertsFromInteger(FloatFunction function) {
  return function == FloatFunction::FromSigned ||
         function == FloatFunction::FromUnsigned;
}
constexpr bool isComparison(FloatFunction function) {
  return function >= FloatFunction::Equal;
}
constexpr bool isOrder(FloatFunction function) {
  return function >= FloatFunction::Less;
}
constexpr bool holdsAtEquality(FloatFunction comparison) {
  return comparison == FloatFunction::LessOrEqual ||
         comparison == FloatFunction::GreaterOrEqual;
}

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_FLOATS_H

//===- Arithmetic.h - WGSL's arithmetic on constants ----------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_ARITHMETIC_H
#define GPU_VALIDATION_LIB_READERS_WGSL_ARITHMETIC_H

#include "Tree.h"

namespace mlir::gpu_validation::wgsl {

/// A scalar constant, in the form in which it is computed with.
struct Constant {
  static Constant ofBool(bool value) { return {ScalarType::Bool, value}; }
  /// These wrap or round `value` to `type`. A float that is not finite is
  /// unknown.
  static Constant ofInteger(ScalarType type, uint64_t value);
  static Constant ofFloat(ScalarType type, double value);
  static Constant ofBits(ScalarType type, std::optional<uint64_t> bits);

  bool isKnown() const { return type != ScalarType::None; }
  bool isFloat() const { return wgsl::isFloat(type); }
  bool isInteger() const { return wgsl::isInteger(type); }
  double asFloat() const { return isFloat() ? real : integer; }
  std::optional<uint64_t> getBits() const;
  /// Unknown if an abstract integer does not fit.
  Constant convert(ScalarType target) const;

  ScalarType type = ScalarType::None;
  int64_t integer = 0;
  double real = 0;
};

/// Unknown if `text` is malformed or out of range.
Constant parseLiteral(StringRef text);
/// The result of the operator or builtin function `name`. Unknown if an operand
/// is, if the result is an error in WGSL, or if there is no such function.
Constant apply(StringRef name, ArrayRef<Constant> operands);

/// The scalars of a scalar, a vector or a matrix, column by column.
using Components = SmallVector<Constant, 4>;
/// The scalars of the result of `call`, which is an operator or a builtin.
/// Those that are unknown may be missing from the end.
Components applyToComponents(const Expression &call,
                             ArrayRef<Components> operands);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_ARITHMETIC_H

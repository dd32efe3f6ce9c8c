//===- Value.h - WGSL's types and constants -------------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_WGSL_VALUE_H
#define GPU_VALIDATION_LIB_IMPORT_WGSL_VALUE_H

#include "Number.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace mlir::gpu_validation::import {

/// An operation on two of these has the later one's type.
enum class ScalarType : uint8_t {
  None,
  Bool,
  AbstractInt,
  AbstractFloat,
  I32,
  U32,
  /// The 64-bit types are an extension in wgpu.
  I64,
  U64,
  F16,
  F32,
  F64
};

/// A scalar constant.
struct Constant {
  static Constant ofBool(bool value) { return {ScalarType::Bool, value}; }
  /// These wrap or round `value` to `type`. A float must be finite.
  static Constant ofInteger(ScalarType type, uint64_t value);
  static Constant ofFloat(ScalarType type, double value);

  bool isKnown() const { return type != ScalarType::None; }
  bool isFloat() const {
    return type == ScalarType::AbstractFloat || type >= ScalarType::F16;
  }
  bool isInteger() const { return type > ScalarType::Bool && !isFloat(); }
  double asFloat() const { return isFloat() ? real : integer; }
  /// Unknown if an abstract integer does not fit.
  Constant convert(ScalarType target) const;

  ScalarType type = ScalarType::None;
  int64_t integer = 0;
  double real = 0;
};

/// Unknown if `text` is malformed or out of range.
Constant parseLiteral(StringRef text);
/// The result of the operator or builtin function `name`. Unknown if an operand
/// is, if the result is an error in WGSL, or if the function is not known here.
Constant apply(StringRef name, ArrayRef<Constant> operands);

/// Why a value or a type could not be worked out. It is reported only if an
/// entry point needs that value or type.
struct Problem {
  enum class Kind : uint8_t { Invalid, ZeroDivisor };
  Kind kind;
  StringRef place;
  std::string message;
  /// Those that it rests on.
  Defaults defaults = {};
};

struct DataType {
  enum class Kind : uint8_t { Scalar, Vector, Matrix, Array, Struct, Handle };
  Kind kind;
  Layout layout = {};
  /// Of a scalar or a vector, unless it is left to be inferred.
  ScalarType scalar = ScalarType::None;
  /// Of a vector or an array, or the column of a matrix. Null if inferred.
  const DataType *element = nullptr;
  Number length = 1;
  std::vector<const DataType *> members = {};
  DenseMap<StringRef, unsigned> memberIndices = DenseMap<StringRef, unsigned>();
  /// Of a texture or a sampler, as ShaderOps.td spells it.
  StringRef descriptorKind = {};
  /// A `binding_array`, which is an extension in wgpu.
  bool isDescriptorArray = false;
};

/// What an expression stands for: a type, a scalar, or a composite.
struct Entity {
  /// Takes on what `operand` rests on.
  void dependOn(const Entity &operand) {
    defaults |= operand.defaults;
    problem = problem ? problem : operand.problem;
  }

  /// The type itself, or else the type of the value if that has been stated.
  const DataType *type = nullptr;
  bool isType = false;
  Constant constant = {};
  ArrayRef<Entity> parts = {};
  bool isVector = false;
  /// The zero value of an array or a struct, which has no `parts`.
  bool isZero = false;
  Defaults defaults = {};
  const Problem *problem = nullptr;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_WGSL_VALUE_H

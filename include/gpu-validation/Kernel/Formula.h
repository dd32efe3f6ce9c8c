//===- Formula.h - What a host must keep, or promises ---------------------===//
//
// One small language over the numbers of a dispatch, as in
// `bytes(sums) >= 4 * rows`. docs/contracts.md defines it.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_FORMULA_H
#define GPU_VALIDATION_KERNEL_FORMULA_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::gpu_validation {

/// A number or a claim. Numbers have no bounds, and a claim is one or zero.
class Formula {
public:
  enum class Kind : uint8_t {
    Number,

    // Terms, whose values a dispatch gives. The comments list their names.
    /// (host value).
    Value,
    /// Its number is the axis.
    Groups,
    /// (id or name; then the source's name for that id, if it has one). The
    /// second name is only for English, and plays no part in a comparison.
    Spec,
    // (resource or member).
    Bytes,
    Width,
    Height,
    Depth,
    Length,
    Highest,
    Lowest,
    Offset,
    Stride,
    Distinct,
    Robust,
    // (buffer, buffer).
    Apart,
    Same,

    // Operations. A division rounds down, and its remainder has the sign of
    // the divisor.
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    Minimum,
    Maximum,
    CeilDivide,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Not,
    /// These two have any number of operands from two up.
    And,
    Or,
  };

  /// How tightly an operation binds, from the loosest up.
  enum class Precedence : uint8_t {
    Or,
    And,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
  };
  static Precedence getPrecedence(Kind kind);

  /// `parse` refuses a longer text, and a tree with more levels.
  static constexpr size_t maxBytes = 1 << 16;
  static constexpr unsigned maxDepth = 256;
  /// `evaluate` gives up on a number whose magnitude needs more bits.
  static constexpr unsigned maxBits = 1024;

  Formula(int64_t number = 0) : number(number) {}
  static Formula getTerm(Kind kind, std::vector<std::string> names);
  static Formula getGroups(unsigned axis);
  /// An `And` or an `Or` takes in the operands of its own kind, and of a single
  /// operand it is that operand. The negation of a literal is a literal.
  static Formula get(Kind operation, std::vector<Formula> operands);

  /// Reads a claim or a number. The message of an error gives the column. The
  /// operands of `!`, `&&` and `||` must be claims.
  static llvm::Expected<Formula> parse(llvm::StringRef text);
  /// The text that `parse` reads back as an equal formula.
  std::string str() const;

  /// Gives the value of a term, or nothing if that is not known.
  using Lookup =
      llvm::function_ref<std::optional<llvm::DynamicAPInt>(const Formula &)>;
  /// Nothing if the value needs a term that is not known, divides by zero,
  /// shifts by a negative amount or passes `maxBits`.
  /// `&&` and `||` stop at the first operand that settles them.
  std::optional<llvm::DynamicAPInt> evaluate(Lookup lookup) const;
  /// Calls `visit` for each occurrence of a term, from left to right.
  void forEachTerm(llvm::function_ref<void(const Formula &)> visit) const;

  Kind getKind() const { return kind; }
  bool isTerm() const { return kind >= Kind::Value && kind <= Kind::Same; }
  /// Whether it is true or false, and not a number.
  bool isClaim() const;
  int64_t getNumber() const { return number; }
  llvm::ArrayRef<std::string> getNames() const { return names; }
  llvm::ArrayRef<Formula> getOperands() const { return operands; }

  /// These compare the structure, in an order that is the same in every run.
  bool operator==(const Formula &other) const;
  bool operator!=(const Formula &other) const { return !(*this == other); }
  bool operator<(const Formula &other) const;

private:
  Kind kind = Kind::Number;
  int64_t number = 0;
  std::vector<std::string> names;
  std::vector<Formula> operands;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_FORMULA_H

//===- Quantity.h - Numbers that may be unknown ---------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_QUANTITY_H
#define GPU_VALIDATION_SUPPORT_QUANTITY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace mlir::gpu_validation {

/// A number that analysis found, and how far it can be trusted. Arithmetic
/// saturates.
class Quantity {
public:
  enum class Kind : uint8_t {
    Known,
    /// Holds while the host leaves some specialization constants unset.
    Default,
    /// Lies between two bounds.
    Bounded,
    Unknown
  };
  static constexpr int64_t lowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t highest = std::numeric_limits<int64_t>::max();

  /// An unknown quantity.
  Quantity() = default;
  static Quantity known(int64_t value);
  /// `constants` are named as a message should show them: "ROWS (id 0)".
  static Quantity byDefault(int64_t value,
                            llvm::ArrayRef<std::string> constants);
  static Quantity bounded(int64_t min, int64_t max);
  /// Unknown, for want of a value for `constants` if there are any.
  static Quantity unknown(llvm::ArrayRef<std::string> constants = {});

  Kind getKind() const { return kind; }
  bool isKnown() const { return kind == Kind::Known; }
  bool isDefault() const { return kind == Kind::Default; }
  /// The value, if it is known or a default.
  std::optional<int64_t> getValue() const {
    return isKnown() || isDefault() ? std::optional(min) : std::nullopt;
  }
  int64_t getMin() const { return min; }
  int64_t getMax() const { return max; }
  /// The specialization constants that the quantity rests on or waits for.
  llvm::ArrayRef<std::string> getConstants() const { return constants; }

  /// These treat both sides as sizes: what is unknown is at least zero, so a
  /// sum keeps the known part as its lower bound.
  Quantity operator+(const Quantity &other) const;
  Quantity operator*(const Quantity &other) const;
  static Quantity larger(const Quantity &a, const Quantity &b);
  /// Rounded up to a multiple of `alignment`.
  Quantity alignTo(int64_t alignment) const;

private:
  template <typename Fn>
  Quantity combine(const Quantity &other, Fn fn) const;

  Kind kind = Kind::Unknown;
  int64_t min = lowest;
  int64_t max = highest;
  llvm::SmallVector<std::string, 0> constants;
};

/// One quantity for each of x, y and z.
using Extent = std::array<Quantity, 3>;

/// Known values, with missing axes taken as 1.
Extent makeExtent(llvm::ArrayRef<int64_t> values);
/// The three values, if each is known or a default.
std::optional<std::array<int64_t, 3>> getValues(const Extent &extent);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_QUANTITY_H

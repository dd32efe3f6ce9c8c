//===- Quantity.h - Numbers that may be unknown ---------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_QUANTITY_H
#define GPU_VALIDATION_SUPPORT_QUANTITY_H

#include "gpu-validation/Support/SpecConstant.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallBitVector.h"

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::gpu_validation {

/// A set of specialization constants that nobody set. Sets that draw on one
/// list, as those of one file do, are joined as bits.
class Defaults {
public:
  /// As a message should show them: "ROWS (id 0)".
  using Names = std::vector<std::string>;
  using List = std::vector<SpecConstant>;

  Defaults() = default;
  /// Constants of which only the names are known, as in a stored import.
  explicit Defaults(llvm::ArrayRef<std::string> constants);
  /// The one constant at `index` in a list, which may still grow.
  Defaults(std::shared_ptr<const List> list, unsigned index);

  bool any() const { return list != nullptr; }
  bool none() const { return !any(); }
  size_t count() const { return members.count(); }
  Names getNames() const;
  List getConstants() const;
  Defaults &operator|=(const Defaults &other);
  friend Defaults operator|(Defaults a, const Defaults &b) { return a |= b; }

private:
  /// Null for the empty set.
  std::shared_ptr<const List> list;
  llvm::SmallBitVector members;
};

/// A number that analysis found, and how far it can be trusted. It is known, or
/// holds while the host leaves some specialization constants unset, or lies
/// between two bounds, or is unknown. Arithmetic saturates.
class Quantity {
public:
  static constexpr int64_t lowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t highest = std::numeric_limits<int64_t>::max();

  /// An unknown quantity.
  Quantity() = default;
  Quantity(int64_t value) : value(value) {}
  Quantity(std::optional<int64_t> value, Defaults defaults)
      : value(value), defaults(std::move(defaults)) {}
  static Quantity known(int64_t value) { return value; }
  static Quantity byDefault(int64_t value,
                            llvm::ArrayRef<std::string> constants) {
    return {value, Defaults(constants)};
  }
  static Quantity bounded(int64_t min, int64_t max);
  /// Unknown, for want of a value for `constants` if there are any.
  static Quantity unknown(llvm::ArrayRef<std::string> constants = {}) {
    return {std::nullopt, Defaults(constants)};
  }

  bool isKnown() const { return value && defaults.none(); }
  bool isDefault() const { return value && defaults.any(); }
  std::optional<int64_t> getValue() const { return value; }
  int64_t getMin() const { return value.value_or(min); }
  int64_t getMax() const { return value.value_or(max); }
  Defaults::Names getConstants() const { return defaults.getNames(); }

  /// These treat both sides as sizes: what is unknown is at least zero, so a
  /// sum keeps the known part as its lower bound.
  Quantity operator+(const Quantity &other) const;
  Quantity operator*(const Quantity &other) const;
  static Quantity larger(const Quantity &a, const Quantity &b);
  /// Rounded up to a multiple of `alignment`.
  Quantity alignTo(int64_t alignment) const;

  /// Set if the quantity is known or a default.
  std::optional<int64_t> value;
  /// The specialization constants that the quantity rests on or waits for.
  Defaults defaults;

private:
  /// The bounds of a quantity that has no value.
  int64_t min = lowest;
  int64_t max = highest;
};

/// One quantity for each of x, y and z.
using Extent = std::array<Quantity, 3>;

/// Known values, with missing axes taken as 1.
Extent makeExtent(llvm::ArrayRef<int64_t> values);
/// The three values, if each is known or a default.
std::optional<std::array<int64_t, 3>> getValues(const Extent &extent);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_QUANTITY_H

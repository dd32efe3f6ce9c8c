//===- Quantity.cpp - Numbers that may be unknown -------------------------===//

#include "gpu-validation/Support/Quantity.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir::gpu_validation;

Quantity Quantity::known(int64_t value) { return bounded(value, value); }

Quantity Quantity::byDefault(int64_t value,
                             llvm::ArrayRef<std::string> constants) {
  Quantity result = known(value);
  if (!constants.empty())
    result.kind = Kind::Default;
  result.constants.assign(constants.begin(), constants.end());
  return result;
}

Quantity Quantity::bounded(int64_t min, int64_t max) {
  Quantity result;
  result.min = min;
  result.max = max;
  if (min == max)
    result.kind = Kind::Known;
  else if (min != lowest || max != highest)
    result.kind = Kind::Bounded;
  return result;
}

Quantity Quantity::unknown(llvm::ArrayRef<std::string> constants) {
  Quantity result;
  result.constants.assign(constants.begin(), constants.end());
  return result;
}

/// Applies `fn`, which must not fall as either of its sizes grows.
template <typename Fn>
Quantity Quantity::combine(const Quantity &other, Fn fn) const {
  Quantity result;
  if (getValue() && other.getValue()) {
    result = known(fn(min, other.min));
    result.kind = std::max(kind, other.kind);
  } else {
    // A default bounds nothing, since the host may replace it.
    auto low = [](const Quantity &q) {
      return q.isDefault() ? 0 : std::max<int64_t>(q.min, 0);
    };
    auto high = [](const Quantity &q) {
      return q.isDefault() ? highest : std::max<int64_t>(q.max, 0);
    };
    result = bounded(fn(low(*this), low(other)), fn(high(*this), high(other)));
  }
  if (result.isKnown())
    return result;
  result.constants = constants;
  for (const std::string &name : other.constants)
    if (!llvm::is_contained(result.constants, name))
      result.constants.push_back(name);
  return result;
}

Quantity Quantity::operator+(const Quantity &other) const {
  return combine(other, [](int64_t a, int64_t b) {
    return llvm::checkedAdd(a, b).value_or(a < 0 ? lowest : highest);
  });
}

Quantity Quantity::operator*(const Quantity &other) const {
  return combine(other, [](int64_t a, int64_t b) {
    return llvm::checkedMul(a, b).value_or((a < 0) != (b < 0) ? lowest
                                                              : highest);
  });
}

Quantity Quantity::larger(const Quantity &a, const Quantity &b) {
  return a.combine(b, [](int64_t x, int64_t y) { return std::max(x, y); });
}

Quantity Quantity::alignTo(int64_t alignment) const {
  return combine(known(alignment), [](int64_t size, int64_t step) {
    if (step <= 0 || size <= 0 || size % step == 0)
      return size;
    return llvm::checkedAdd(size, step - (size % step)).value_or(highest);
  });
}

Extent mlir::gpu_validation::makeExtent(llvm::ArrayRef<int64_t> values) {
  Extent extent;
  for (auto [axis, quantity] : llvm::enumerate(extent))
    quantity = Quantity::known(axis < values.size() ? values[axis] : 1);
  return extent;
}

std::optional<std::array<int64_t, 3>>
mlir::gpu_validation::getValues(const Extent &extent) {
  std::array<int64_t, 3> values{};
  for (auto [value, quantity] : llvm::zip_equal(values, extent)) {
    std::optional<int64_t> found = quantity.getValue();
    if (!found)
      return std::nullopt;
    value = *found;
  }
  return values;
}

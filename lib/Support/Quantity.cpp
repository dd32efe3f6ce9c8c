//===- Quantity.cpp - Numbers that may be unknown -------------------------===//

#include "gpu-validation/Support/Quantity.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir::gpu_validation;

Defaults::Defaults(llvm::ArrayRef<std::string> constants)
    : members(constants.size(), true) {
  if (constants.empty())
    return;
  List named;
  for (const std::string &name : constants)
    named.push_back({name});
  list = std::make_shared<List>(std::move(named));
}

Defaults::Defaults(std::shared_ptr<const List> list, unsigned index)
    : list(std::move(list)), members(index + 1) {
  members.set(index);
}

Defaults::Names Defaults::getNames() const {
  Names names;
  for (unsigned index : members.set_bits())
    names.push_back((*list)[index].spell());
  return names;
}

Defaults::List Defaults::getConstants() const {
  List constants;
  for (unsigned index : members.set_bits())
    constants.push_back((*list)[index]);
  return constants;
}

Defaults &Defaults::operator|=(const Defaults &other) {
  if (other.none())
    return *this;
  if (none() || list == other.list) {
    list = other.list;
    members |= other.members;
    return *this;
  }
  Names names = getNames();
  List joined = getConstants();
  for (SpecConstant &constant : other.getConstants())
    if (!llvm::is_contained(names, constant.spell()))
      joined.push_back(std::move(constant));
  members = llvm::SmallBitVector(joined.size(), true);
  list = std::make_shared<List>(std::move(joined));
  return *this;
}

Quantity Quantity::bounded(int64_t min, int64_t max) {
  if (min == max)
    return min;
  Quantity result;
  result.min = min;
  result.max = max;
  return result;
}

/// Applies `fn`, which must not fall as either of its sizes grows.
static Quantity combine(const Quantity &a, const Quantity &b,
                        int64_t (*fn)(int64_t, int64_t)) {
  if (a.value && b.value)
    return {fn(*a.value, *b.value), a.defaults | b.defaults};
  // A default bounds nothing, since the host may replace it.
  auto low = [](const Quantity &q) {
    return q.isDefault() ? 0 : std::max<int64_t>(q.getMin(), 0);
  };
  auto high = [](const Quantity &q) {
    return q.isDefault() ? Quantity::highest : std::max<int64_t>(q.getMax(), 0);
  };
  Quantity result = Quantity::bounded(fn(low(a), low(b)), fn(high(a), high(b)));
  if (!result.value)
    result.defaults = a.defaults | b.defaults;
  return result;
}

Quantity Quantity::operator+(const Quantity &other) const {
  return combine(*this, other, [](int64_t a, int64_t b) {
    return llvm::checkedAdd(a, b).value_or(a < 0 ? lowest : highest);
  });
}

Quantity Quantity::operator*(const Quantity &other) const {
  return combine(*this, other, [](int64_t a, int64_t b) {
    return llvm::checkedMul(a, b).value_or((a < 0) != (b < 0) ? lowest
                                                              : highest);
  });
}

Quantity Quantity::larger(const Quantity &a, const Quantity &b) {
  return combine(a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
}

Quantity Quantity::alignTo(int64_t alignment) const {
  return combine(*this, alignment, [](int64_t size, int64_t step) {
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

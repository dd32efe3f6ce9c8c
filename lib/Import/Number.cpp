//===- Number.cpp - Sizes that may rest on defaults -----------------------===//

#include "Number.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation::import;

template <typename Fn>
static Number combine(const Number &a, const Number &b, Fn fn) {
  Number result(std::nullopt, a.defaults | b.defaults);
  if (a.value && b.value)
    result.value = std::min<uint64_t>(fn(*a.value, *b.value), INT64_MAX);
  return result;
}

Number Number::operator+(const Number &other) const {
  return combine(*this, other, [](uint64_t a, uint64_t b) { return a + b; });
}

Number Number::operator*(const Number &other) const {
  return combine(*this, other, [](uint64_t a, uint64_t b) {
    return llvm::SaturatingMultiply(a, b);
  });
}

Number Number::max(const Number &other) const {
  return combine(*this, other,
                 [](uint64_t a, uint64_t b) { return std::max(a, b); });
}

Number Number::alignTo(int64_t alignment) const {
  return combine(*this, alignment,
                 [](uint64_t a, uint64_t b) { return llvm::alignTo(a, b); });
}

Layout Layout::vector(int64_t length) const {
  // Longer vectors than four are laid out as arrays.
  if (length < 2 || length > 4)
    return array(length);
  return {packedBytes * length, bytes * length,
          *(Number(alignment) * (length == 2 ? 2 : 4)).value};
}

Layout Layout::array(const Number &length) const {
  return {packedBytes * length, bytes.alignTo(alignment) * length, alignment};
}

void Layout::addMember(const Layout &member) {
  packedBytes = packedBytes + member.packedBytes;
  bytes = bytes.alignTo(member.alignment) + member.bytes;
  alignment = std::max(alignment, member.alignment);
}

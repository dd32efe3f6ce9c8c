//===- Polynomial.cpp - Polynomials and intervals of unbounded integers ---===//

#include "Polynomial.h"
#include "llvm/ADT/APInt.h"

namespace mlir::gpu_validation::reasoner {

Integer raiseTwo(unsigned exponent) {
  if (exponent < 63)
    return Integer(int64_t{1} << exponent);
  return Integer(llvm::APInt::getOneBitSet(exponent + 2, exponent));
}

std::optional<int64_t> toInt64(const Integer &number) {
  if (number < INT64_MIN || number > INT64_MAX)
    return std::nullopt;
  return int64_t(number);
}

bool isHuge(const Integer &number) {
  static const Integer limit = raiseTwo(256);
  return !toInt64(number) && abs(number) > limit;
}

bool Interval::narrow(const Interval &other) {
  bool raises = other.low && (!low || *low < *other.low) && !isHuge(*other.low);
  bool lowers =
      other.high && (!high || *high > *other.high) && !isHuge(*other.high);
  if (raises)
    low = other.low;
  if (lowers)
    high = other.high;
  return raises || lowers;
}

Integer Interval::clamp(const Integer &number) const {
  if (low && number < *low)
    return *low;
  return high && number > *high ? *high : number;
}

Interval operator+(const Interval &left, const Interval &right) {
  Interval sum;
  if (left.low && right.low)
    sum.low = *left.low + *right.low;
  if (left.high && right.high)
    sum.high = *left.high + *right.high;
  return sum;
}

Interval operator*(const Interval &left, const Interval &right) {
  Interval product;
  bool fallsForever = false, risesForever = false;
  for (auto [a, aSide] : {std::pair(&left.low, -1), {&left.high, 1}}) {
    for (auto [b, bSide] : {std::pair(&right.low, -1), {&right.high, 1}}) {
      auto getSign = [](const std::optional<Integer> &end, int side) {
        return end ? int(*end > 0) - int(*end < 0) : side;
      };
      int sign = getSign(*a, aSide) * getSign(*b, bSide);
      if (sign != 0 && (!*a || !*b)) {
        (sign < 0 ? fallsForever : risesForever) = true;
        continue;
      }
      Integer corner = sign == 0 ? Integer(0) : **a * **b;
      product.low = std::min(product.low.value_or(corner), corner);
      product.high = std::max(product.high.value_or(corner), corner);
    }
  }
  if (fallsForever)
    product.low.reset();
  if (risesForever)
    product.high.reset();
  return product;
}

std::optional<Monomial> getCofactor(const Monomial &whole,
                                    const Monomial &part) {
  if (!std::includes(whole.begin(), whole.end(), part.begin(), part.end()))
    return std::nullopt;
  Monomial rest;
  std::set_difference(whole.begin(), whole.end(), part.begin(), part.end(),
                      std::back_inserter(rest));
  return rest;
}

Interval getBounds(const Monomial &monomial, llvm::ArrayRef<Interval> atoms) {
  if (monomial.empty())
    return {Integer(1), Integer(1)};
  Interval product = atoms[monomial.front()];
  for (unsigned atom : llvm::ArrayRef(monomial).drop_front())
    product = product * atoms[atom];
  return product;
}

void Polynomial::add(const Integer &factor, const Monomial &monomial) {
  auto term = terms.try_emplace(monomial).first;
  term->second += factor;
  if (term->second == 0)
    terms.erase(term);
}

std::optional<Integer> Polynomial::getConstant() const {
  if (terms.empty())
    return Integer(0);
  if (terms.size() == 1 && terms.begin()->first.empty())
    return terms.begin()->second;
  return std::nullopt;
}

Integer Polynomial::getContent() const {
  Integer content(0);
  for (const auto &[monomial, factor] : terms)
    if (!monomial.empty())
      content = gcd(content, abs(factor));
  return content;
}

Polynomial Polynomial::divideEach(const Integer &divisor) const {
  Polynomial quotient;
  for (const auto &[monomial, factor] : terms)
    quotient.add(floorDiv(factor, divisor), monomial);
  return quotient;
}

Interval Polynomial::getBounds(llvm::ArrayRef<Interval> atoms) const {
  Interval sum = {Integer(0), Integer(0)};
  for (const auto &[monomial, factor] : terms)
    sum = sum + reasoner::getBounds(monomial, atoms) * Interval{factor, factor};
  return sum;
}

Integer Polynomial::evaluate(llvm::ArrayRef<Integer> atoms) const {
  Integer sum(0);
  for (const auto &[monomial, factor] : terms) {
    Integer product = factor;
    for (unsigned atom : monomial)
      product *= atoms[atom];
    sum += product;
  }
  return sum;
}

Polynomial operator+(Polynomial left, const Polynomial &right) {
  for (const auto &[monomial, factor] : right.terms)
    left.add(factor, monomial);
  return left;
}

Polynomial operator-(Polynomial left, const Polynomial &right) {
  for (const auto &[monomial, factor] : right.terms)
    left.add(-factor, monomial);
  return left;
}

Polynomial operator*(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  for (const auto &[first, a] : left.terms) {
    for (const auto &[second, b] : right.terms) {
      Monomial both;
      std::merge(first.begin(), first.end(), second.begin(), second.end(),
                 std::back_inserter(both));
      product.add(a * b, both);
    }
  }
  return product;
}

} // namespace mlir::gpu_validation::reasoner

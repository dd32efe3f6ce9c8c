//===- Claims.cpp - Claims, atoms and their bounds ------------------------===//

#include "System.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::reasoner {

using llvm::ArrayRef;

/// Bounds may narrow by one in each round, and so need not ever settle.
static constexpr unsigned maxPropagationRounds = 6;

ClaimRef Claim::notNegative(Polynomial value) {
  if (std::optional<Integer> number = value.getConstant())
    return join(*number >= 0 ? Kind::All : Kind::Any, {});
  // Among integers, `2 * a - 1 >= 0` is `a - 1 >= 0`.
  if (Integer content = value.getContent(); content != 1)
    value = value.divideEach(content);
  size_t size = value.terms.size();
  return std::make_shared<const Claim>(
      Claim{Kind::NotNegative, std::move(value), {}, size});
}

ClaimRef Claim::zero(const Polynomial &value) {
  return all({notNegative(value), notNegative(0 - value)});
}

ClaimRef Claim::notZero(const Polynomial &value) {
  return any({notNegative(value - 1), notNegative(-1 - value)});
}

ClaimRef Claim::join(Kind kind, ArrayRef<ClaimRef> parts) {
  Claim whole{kind};
  for (const ClaimRef &part : parts) {
    if (part->kind == kind)
      llvm::append_range(whole.parts, part->parts);
    else if (part->kind != Kind::NotNegative && part->parts.empty())
      return part;
    else
      whole.parts.push_back(part);
    whole.size += part->size;
  }
  if (whole.parts.size() == 1)
    return whole.parts.front();
  return std::make_shared<const Claim>(std::move(whole));
}

ClaimRef Claim::negate() const {
  if (kind == Kind::NotNegative)
    return notNegative(-1 - value);
  std::vector<ClaimRef> opposites;
  opposites.reserve(parts.size());
  for (const ClaimRef &part : parts)
    opposites.push_back(part->negate());
  return kind == Kind::All ? any(opposites) : all(opposites);
}

std::optional<bool> Claim::decide(ArrayRef<Interval> atoms) const {
  if (kind == Kind::NotNegative) {
    Interval bounds = value.getBounds(atoms);
    if (bounds.isAtLeast(0) || bounds.isAtMost(-1))
      return bounds.isAtLeast(0);
    return std::nullopt;
  }
  std::optional<bool> truth = kind == Kind::All;
  for (const ClaimRef &part : parts) {
    std::optional<bool> each = part->decide(atoms);
    if (each == (kind == Kind::Any))
      return each;
    if (!each)
      truth.reset();
  }
  return truth;
}

bool Claim::evaluate(ArrayRef<Integer> atoms) const {
  if (kind == Kind::NotNegative)
    return value.evaluate(atoms) >= 0;
  auto isTrue = [&](const ClaimRef &part) { return part->evaluate(atoms); };
  return kind == Kind::All ? llvm::all_of(parts, isTrue)
                           : llvm::any_of(parts, isTrue);
}

void Claim::forEachAtom(llvm::function_ref<void(unsigned)> visit) const {
  for (const Monomial &monomial : llvm::make_first_range(value.terms))
    llvm::for_each(monomial, visit);
  for (const ClaimRef &part : parts)
    part->forEachAtom(visit);
}

/// The bounds of a quotient whose divisor is not negative.
static Interval getQuotientBounds(const Interval &dividend,
                                  const Interval &divisor) {
  Integer least = std::max(*divisor.low, Integer(1));
  auto byLargest = [&](const Integer &number) {
    return divisor.high ? floorDiv(number, std::max(*divisor.high, least))
                        : Integer(number < 0 ? -1 : 0);
  };
  Interval quotient;
  if (const std::optional<Integer> &low = dividend.low)
    quotient.low = *low < 0 ? floorDiv(*low, least) : byLargest(*low);
  if (const std::optional<Integer> &high = dividend.high)
    quotient.high = *high < 0 ? byLargest(*high) : floorDiv(*high, least);
  return quotient;
}

static Integer raiseTwoClamped(const Integer &exponent) {
  Interval allowed = {Integer(0), Integer(Atom::maxExponent)};
  return raiseTwo(int64_t(allowed.clamp(exponent)));
}

Interval Atom::getBounds(ArrayRef<Interval> atoms) const {
  Interval a = left.getBounds(atoms), b = right.getBounds(atoms), result;
  switch (kind) {
  case Kind::Free:
    return result;
  case Kind::Quotient:
    return b.isAtLeast(0) ? getQuotientBounds(a, b) : result;
  case Kind::Minimum:
    if (a.low && b.low)
      result.low = std::min(*a.low, *b.low);
    result.high = a.high;
    result.narrow({std::nullopt, b.high});
    return result;
  case Kind::Power:
    result.low = raiseTwoClamped(a.low.value_or(Integer(0)));
    if (a.high)
      result.high = raiseTwoClamped(*a.high);
    return result;
  case Kind::Truth: {
    std::optional<bool> truth = test->decide(atoms);
    return {Integer(truth.value_or(false)), Integer(truth.value_or(true))};
  }
  }
  llvm_unreachable("every kind is handled");
}

Integer Atom::evaluate(ArrayRef<Integer> atoms) const {
  Integer a = left.evaluate(atoms), b = right.evaluate(atoms);
  switch (kind) {
  case Kind::Free:
    llvm_unreachable("a free atom has no value of its own");
  case Kind::Quotient:
    return b == 0 ? a : floorDiv(a, b);
  case Kind::Minimum:
    return std::min(a, b);
  case Kind::Power:
    return raiseTwoClamped(a);
  case Kind::Truth:
    return Integer(test->evaluate(atoms));
  }
  llvm_unreachable("every kind is handled");
}

void Knowledge::add(const ClaimRef &claim, bool isAsked) {
  if (claim->kind != Claim::Kind::All)
    return facts.push_back({claim, isAsked});
  for (const ClaimRef &part : claim->parts)
    add(part, isAsked);
}

/// Narrows the atoms of `monomial`, given that it lies within `whole`.
static bool narrowFactors(const Monomial &monomial, const Interval &whole,
                          std::vector<Interval> &bounds) {
  if (monomial.size() == 1)
    return bounds[monomial.front()].narrow(whole);
  bool hasChanged = false;
  for (unsigned atom : monomial) {
    Interval others = getBounds(*getCofactor(monomial, {atom}), bounds), own;
    if (!others.isAtLeast(0))
      continue;
    if (whole.isAtLeast(1))
      own.low = others.high && *others.high > 0
                    ? ceilDiv(*whole.low, *others.high)
                    : Integer(1);
    if (whole.high && *whole.high >= 0 && others.isAtLeast(1))
      own.high = floorDiv(*whole.high, *others.low);
    hasChanged |= bounds[atom].narrow(own);
  }
  return hasChanged;
}

/// Narrows the atoms of `value`, given that it is not negative.
static bool narrowTerms(const Polynomial &value,
                        std::vector<Interval> &bounds) {
  llvm::SmallVector<std::optional<Integer>> highs;
  Integer sum(0);
  size_t endless = 0;
  for (const auto &[monomial, factor] : value.terms) {
    highs.push_back(
        (getBounds(monomial, bounds) * Interval{factor, factor}).high);
    sum += highs.back().value_or(Integer(0));
    endless += !highs.back();
  }
  bool hasChanged = false;
  for (auto [term, high] : llvm::zip_equal(value.terms, highs)) {
    const auto &[monomial, factor] = term;
    if (monomial.empty() || endless != (high ? 0 : 1))
      continue;
    // The term must make up for the most that the others can be.
    Integer least = high.value_or(Integer(0)) - sum;
    hasChanged |= narrowFactors(
        monomial,
        factor > 0 ? Interval{ceilDiv(least, factor), std::nullopt}
                   : Interval{std::nullopt, floorDiv(least, factor)},
        bounds);
  }
  return hasChanged;
}

bool Knowledge::propagate(ArrayRef<Atom> atoms, Budget &budget) {
  bool hasChanged = true;
  for (unsigned round = 0; hasChanged && round != maxPropagationRounds;
       ++round) {
    hasChanged = false;
    for (auto [atom, own] : llvm::zip_equal(atoms, bounds))
      if (atom.kind != Atom::Kind::Free)
        hasChanged |= own.narrow(atom.getBounds(bounds));
    for (const auto &[claim, isAsked] : std::exchange(facts, {})) {
      budget.spend(claim->size);
      std::optional<bool> truth = claim->decide(bounds);
      if (truth == false)
        return false;
      // A proof starts from what is asked, even once the bounds show it.
      if (truth == true && (!isAsked || claim->kind == Claim::Kind::Any))
        continue;
      if (claim->kind == Claim::Kind::NotNegative) {
        hasChanged |= narrowTerms(claim->value, bounds);
        facts.push_back({claim, isAsked});
        continue;
      }
      std::vector<ClaimRef> open = claim->parts;
      llvm::erase_if(open, [&](const ClaimRef &part) {
        return part->decide(bounds) == false;
      });
      hasChanged |= open.size() == 1;
      add(Claim::any(open), isAsked || open.size() == 1);
    }
    if (llvm::any_of(bounds, [](const Interval &own) { return own.isEmpty(); }))
      return false;
  }
  return true;
}

} // namespace mlir::gpu_validation::reasoner

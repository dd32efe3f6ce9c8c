//===- Prover.cpp - Bounds of expressions ---------------------------------===//

#include "Prover.h"

#include <cmath>

#include <numeric>

using namespace mlir::gpu_validation::hazards;
using Kind = Symbol::Kind;

constexpr unsigned stepsPerSearch = 96, deepestSearch = 14, mostFacts = 24;
/// A limit that rests on a wider range than this is of no use to a host.
constexpr int64_t widestUsefulRange = int64_t(1) << 24;

bool Prover::isSettledByHost(Expr value) {
  if (value.getTraits().level != Level::Dispatch ||
      value.dependsOn(~(FromHost | FromRange)))
    return false;
  unsigned size = 0;
  bool isPlain = true;
  walkSymbols(value, [&](const Symbol &symbol) {
    isPlain &= ++size < 24 &&
               llvm::is_contained({Kind::Host, Kind::GroupCount, Kind::Product,
                                   Kind::Quotient, Kind::Remainder,
                                   Kind::Minimum, Kind::Maximum, Kind::Wrapped},
                                  symbol.kind);
    return isPlain;
  });
  return isPlain;
}

/// The symbol to remove next, which is the one that was derived last.
static const Symbol *chooseSymbol(Expr value, bool keepsHostValues) {
  auto getRank = [](const Symbol *symbol) {
    return std::tuple(symbol->traits.level != Level::Dispatch,
                      symbol->kind != Kind::Host, symbol->id);
  };
  const Symbol *chosen = nullptr;
  for (const Term &term : value.getTerms())
    for (const Expr &factor : term.symbol->getFactors())
      if ((!chosen || getRank(factor.getSymbol()) > getRank(chosen)) &&
          !(keepsHostValues && factor.dependsOn(FromHost) &&
            Prover::isSettledByHost(factor)))
        chosen = factor.getSymbol();
  return chosen;
}

/// The factor of the term that is `symbol` itself.
static Lanes getFactor(Expr value, const Symbol *symbol) {
  for (const Term &term : value.getTerms())
    if (term.symbol == symbol)
      return term.factor;
  return 0;
}

static bool isMultipleOf(const Symbol &product, const Symbol &symbol) {
  return llvm::is_contained(product.getFactors(), symbol.expr);
}

ArrayRef<Expr> Prover::getInequalities(const Fact *facts) {
  if (!facts)
    return {};
  auto [entry, isNew] = inequalities.try_emplace(facts);
  if (isNew) {
    SmallVector<Expr> found;
    for (; facts && found.size() < mostFacts; facts = facts->previous)
      algebra.addInequalities(facts->condition, found);
    entry->second = ArrayRef(found).copy(algebra.allocator);
  }
  return entry->second;
}

SmallVector<Expr, 4> Prover::getAxioms(const Symbol &symbol) {
  SmallVector<Expr, 4> axioms;
  auto isAtLeast = [&](Expr greater, Expr lesser) {
    axioms.push_back(algebra.subtract(greater, lesser));
  };
  Expr self = symbol.expr;
  ArrayRef<Expr> operands = symbol.operands;
  switch (symbol.kind) {
  case Kind::Group:
    isAtLeast(operands[0], self.plus(1));
    break;
  case Kind::Quotient:
    isAtLeast(operands[0], algebra.multiply(self, operands[1]));
    isAtLeast(algebra.multiply(self.plus(1), operands[1]), operands[0].plus(1));
    break;
  case Kind::Remainder:
    isAtLeast(operands[1], self.plus(1));
    if (algebra.getRange(operands[0]).low >= 0)
      isAtLeast(operands[0], self);
    break;
  case Kind::Minimum:
    isAtLeast(operands[1], self);
    isAtLeast(operands[0], self);
    break;
  case Kind::Maximum:
    isAtLeast(self, operands[1]);
    isAtLeast(self, operands[0]);
    break;
  case Kind::Wrapped:
    if (algebra.getRange(operands[0]).low >= symbol.range.low.offset)
      isAtLeast(operands[0], self);
    break;
  case Kind::Carried:
    if (symbol.datum == Symbol::Rising)
      isAtLeast(self, operands[1]);
    else if (symbol.datum == Symbol::FallingToZero)
      isAtLeast(operands[1], self);
    break;
  default:
    break;
  }
  return axioms;
}

/// `sign` is that of what multiplies `symbol` in `value`, or zero if unknown.
SmallVector<Prover::Rewrite, 4>
Prover::eliminate(Expr value, const Symbol &symbol, int sign, Guard guard) {
  SmallVector<Rewrite, 4> rewrites;
  Expr multiple = algebra.factorOut(value, symbol).first;
  auto cancel = [&](Expr weight, Lanes factor, Expr inequality) {
    int64_t scale = std::abs(factor.offset);
    int64_t common = std::gcd(scale, weight.rest.getDivisor());
    common = std::gcd(common, weight.sum ? weight.sum->divisor : 0);
    if (common != 1)
      weight = algebra.factorOut(weight, common).first;
    scale /= common;
    rewrites.push_back({algebra.add(algebra.multiply(value, scale),
                                    algebra.multiply(weight, inequality)),
                        scale});
  };
  auto use = [&](Expr inequality) {
    for (const auto &[known, factor] : inequality.getTerms()) {
      if (!factor.isUniform() || !isMultipleOf(*known, symbol))
        continue;
      if (known == &symbol && sign * factor.offset < 0)
        return cancel(algebra.multiply(multiple, sign), factor, inequality);
      // A product can also cancel as a whole.
      if (Lanes own = getFactor(value, known);
          known != &symbol && own.isUniform() && own != 0 &&
          (own.offset < 0) != (factor.offset < 0))
        return cancel(std::abs(own.offset), factor, inequality);
    }
  };
  llvm::for_each(getInequalities(guard.facts), use);
  // A fact that makes the value the same in all lanes is about this very value.
  auto *even = llvm::find_if(rewrites, [](const Rewrite &rewrite) {
    return rewrite.value.rest.isUniform();
  });
  if (even != rewrites.end())
    std::rotate(rewrites.begin(), even, even + 1);
  llvm::for_each(getAxioms(symbol), use);

  Lanes extreme = sign > 0 ? symbol.range.high : symbol.range.low;
  if (sign != 0 && extreme.getMagnitude() < largestNumber) {
    Expr others = algebra.factorOut(value, symbol).second;
    bool isPosition =
        symbol.kind == Kind::Group || symbol.kind == Kind::Counter;
    rewrites.push_back(
        {algebra.add(others, algebra.multiply(multiple, extreme)), 1,
         isPosition && sign < 0});
  }
  return rewrites;
}

SmallVector<Prover::Case, 2>
Prover::splitCases(Expr value, const Symbol &symbol, Guard guard) {
  ArrayRef<Expr> operands = symbol.operands;
  Expr condition;
  if (symbol.kind == Kind::Choice)
    condition = operands[0];
  else if (symbol.kind == Kind::Minimum)
    condition = algebra.less(operands[0], operands[1]);
  else if (symbol.kind == Kind::Maximum)
    condition = algebra.less(operands[1], operands[0]);
  else
    return {};
  SmallVector<Case, 2> cases;
  auto [multiple, others] = algebra.factorOut(value, symbol);
  for (Expr side : operands.take_back(2)) {
    if (Guard inner = guards.assume(guard, condition); !inner.isEmpty())
      cases.push_back(
          {algebra.add(others, algebra.multiply(multiple, side)), inner});
    condition = algebra.negate(condition);
  }
  return cases;
}

int64_t Prover::bound(Expr value, Guard guard, int64_t enough, unsigned depth) {
  int64_t best = algebra.getRange(value, guard.mask).high;
  if (best <= enough || value.isConcrete() || depth == deepestSearch ||
      stepsLeft == 0)
    return best;
  // Unrolled code asks the same again, with other constants added.
  std::tuple key(value.sum, value.rest.shape, guard.mask.shape, guard.facts);
  if (auto known = bounds.find(key); known != bounds.end()) {
    best = addBounds(known->second.excess, value.rest.offset);
    if (best <= enough || known->second.isLeast)
      return best;
  }
  best = search(value, guard, best, enough, depth);
  bounds[key] = {addBounds(best, -value.rest.offset),
                 best > enough && (depth == 0 || stepsLeft != 0)};
  return best;
}

int64_t Prover::search(Expr value, Guard guard, int64_t best, int64_t enough,
                       unsigned depth) {
  --stepsLeft;
  ++work;

  const Symbol &symbol = *chooseSymbol(value, /*keepsHostValues=*/false);
  Expr multiple = algebra.factorOut(value, symbol).first;
  int sign = 0;
  if (bound(algebra.multiply(multiple, -1), guard, 0, depth + 1) <= 0)
    sign = 1;
  else if (bound(multiple, guard, 0, depth + 1) <= 0)
    sign = -1;
  for (const Rewrite &rewrite : eliminate(value, symbol, sign, guard)) {
    int64_t scaled = bound(
        rewrite.value, guard,
        addBounds(multiplyBounds(enough, rewrite.scale), rewrite.scale - 1),
        depth + 1);
    if (isBounded(scaled))
      best = std::min(best, llvm::divideFloorSigned(scaled, rewrite.scale));
    if (best <= enough)
      return best;
  }
  SmallVector<Case, 2> cases = splitCases(value, symbol, guard);
  int64_t worst = cases.empty() ? best : -unbounded;
  for (const Case &each : cases)
    worst = std::max(worst, bound(each.value, each.guard, enough, depth + 1));
  return std::min(best, worst);
}

int64_t Prover::getUpperBound(Expr value, Guard guard, int64_t enough) {
  stepsLeft = stepsPerSearch;
  return bound(value, guard, enough, 0);
}

bool Prover::isPositiveForSizes(Expr value, Mask mask,
                                SmallVectorImpl<Expr> &signedValues) {
  if (algebra.getRange(value, mask).low >= 0)
    return true;
  if (algebra.lanes.getRange(value.rest, mask).low < 0)
    return false;
  for (const auto &[symbol, factor] : value.getTerms()) {
    if (algebra.lanes.getRange(factor, mask).low < 0)
      return false;
    for (const Expr &part : symbol->getFactors()) {
      if (algebra.getRange(part, mask).low >= 0)
        continue;
      if (!part.dependsOn(FromHost) || !isSettledByHost(part))
        return false;
      signedValues.push_back(part);
    }
  }
  return true;
}

/// The multiple of `room` that evens `numbers` out best, or zero if it is
/// negative. This is a fit by least squares.
static int64_t findWeight(LaneTable &lanes, Lanes numbers, Lanes room,
                          Mask mask) {
  if (numbers.isUniform() || room.isUniform())
    return 0;
  double count = 0, sum = 0, ofRoom = 0, products = 0, squares = 0;
  for (unsigned lane = 0; lane != lanes.size(); ++lane) {
    if (!mask[lane])
      continue;
    double number = numbers.shape->numbers[lane],
           at = room.shape->numbers[lane];
    count += 1;
    sum += number;
    ofRoom += at;
    products += number * at;
    squares += at * at;
  }
  double spread = count * squares - ofRoom * ofRoom;
  double slope = spread > 0 ? (sum * ofRoom - count * products) / spread : 0;
  return std::llround(std::clamp<double>(slope, 0, widestUsefulRange));
}

std::optional<Limits> Prover::findLimitsToSkip(Guard guard, Mask lanes,
                                               bool isOfLanes) {
  for (Expr inequality : getInequalities(guard.facts)) {
    Expr values = {inequality.sum, 0};
    if (!values.dependsOn(FromHost) || !isSettledByHost(values) ||
        (isOfLanes && inequality.isUniform()))
      continue;
    int64_t most = algebra.lanes.getRange(inequality.rest, lanes).high;
    return Limits{{values.plus(most + 1)}};
  }
  return std::nullopt;
}

/// Only host values are left in `excess`, which may still differ between lanes.
std::optional<Limits> Prover::limitHostValues(Expr excess, Guard guard) {
  // Under `lane < n`, the limit for `lane` is one on `n`.
  SmallVector<Expr> signedValues;
  for (Expr inequality : getInequalities(guard.facts)) {
    if (excess.isUniform())
      break;
    if (!Expr(inequality.sum, 0).isUniform() || inequality.isUniform() ||
        chooseSymbol(inequality, /*keepsHostValues=*/true))
      continue;
    auto getWeight = [&](Lanes numbers) {
      return findWeight(algebra.lanes, numbers, inequality.rest, guard.mask);
    };
    Expr weight = getWeight(excess.rest);
    for (const auto &[symbol, factor] : excess.getTerms())
      if (int64_t each = getWeight(factor);
          each != 0 &&
          isPositiveForSizes(symbol->expr, guard.mask, signedValues))
        weight = algebra.add(weight, algebra.multiply(symbol->expr, each));
    excess = algebra.add(excess, algebra.multiply(inequality, weight));
  }

  Limits limits;
  SmallVector<Term> terms;
  for (const auto &[symbol, factor] : excess.getTerms()) {
    Range range = algebra.lanes.getRange(factor, guard.mask);
    if (!range.isPoint() &&
        !isPositiveForSizes(symbol->expr, guard.mask, signedValues))
      return std::nullopt;
    terms.push_back({symbol, range.high});
  }
  excess = algebra.makeSum(
      terms, algebra.lanes.getRange(excess.rest, guard.mask).high);
  Range range = algebra.getRange(excess);
  if (range.low > 0 || excess.getMagnitude() > widestUsefulRange * 65536)
    return std::nullopt;
  if (range.high > 0)
    limits.excesses.push_back(excess);
  for (Expr value : signedValues)
    limits.excesses.push_back(algebra.multiply(value, -1));
  return limits;
}

/// An upper bound in host values for a quotient whose divisor is one of them.
std::optional<Expr> Prover::boundByHost(const Symbol &quotient, Guard guard,
                                        unsigned depth) {
  // The limit for `dividend - mark` shows by how much it was scaled.
  Expr mark = algebra.getSymbol(Kind::Host, -1, {}, {},
                                {Level::Dispatch, FromHost}, modestSize);
  Expr divisor = quotient.operands[1];
  if (!isSettledByHost(divisor))
    return std::nullopt;
  std::optional<Limits> limits =
      limit(algebra.subtract(quotient.operands[0], mark), guard, depth + 1);
  if (!limits || limits->excesses.size() != 1)
    return std::nullopt;
  auto [scale, most] =
      algebra.factorOut(limits->excesses.front(), *mark.getSymbol());
  if (!scale.isConstant() || scale.rest.offset >= 0)
    return std::nullopt;
  most = most.plus(-scale.rest.offset - 1);
  divisor = algebra.multiply(divisor, -scale.rest.offset);
  // `(rows * columns - 1) / columns` is `rows - 1`.
  if (divisor.getTerms().size() == 1 && divisor.rest == 0 && most.rest == -1) {
    const auto &[product, factor] = divisor.getTerms().front();
    Expr whole = algebra.factorOut(most.plus(1), factor.offset).first;
    for (Expr each : product->getFactors())
      whole = algebra.factorOut(whole, *each.getSymbol()).first;
    if (algebra.multiply(whole, divisor) == most.plus(1))
      return whole.plus(-1);
  }
  return algebra.quotient(most, divisor);
}

std::optional<Limits> Prover::limit(Expr excess, Guard guard, unsigned depth) {
  if (algebra.getRange(excess, guard.mask).high <= 0)
    return Limits();
  const Symbol *symbol = chooseSymbol(excess, /*keepsHostValues=*/true);
  if (!symbol)
    return limitHostValues(excess, guard);
  if (depth >= deepestSearch || stepsLeft == 0)
    return std::nullopt;
  --stepsLeft;
  ++work;

  auto [multiple, others] = algebra.factorOut(excess, *symbol);
  SmallVector<Expr> signedValues;
  int sign = 0;
  if (isPositiveForSizes(multiple, guard.mask, signedValues))
    sign = 1;
  else if (isPositiveForSizes(algebra.multiply(multiple, -1), guard.mask,
                              signedValues))
    sign = -1;
  SmallVector<Rewrite, 4> rewrites = eliminate(excess, *symbol, sign, guard);
  // The last rewrite puts in the symbol's range.
  Lanes extreme = sign > 0 ? symbol->range.high : symbol->range.low;
  if (sign != 0 && extreme.getMagnitude() > widestUsefulRange &&
      extreme.getMagnitude() < largestNumber)
    rewrites.pop_back();
  if (symbol->kind == Kind::Quotient && sign > 0)
    if (std::optional<Expr> most = boundByHost(*symbol, guard, depth))
      rewrites.insert(rewrites.begin(),
                      {algebra.add(others, algebra.multiply(multiple, *most))});

  std::optional<Limits> best;
  for (const Rewrite &rewrite : rewrites) {
    // A whole number is at most zero if its multiple is below the scale.
    std::optional<Limits> limits =
        limit(rewrite.value.plus(1 - rewrite.scale), guard, depth + 1);
    if (!limits)
      continue;
    limits->isRestrictive |= rewrite.isRestrictive;
    if (!best || !limits->isRestrictive)
      best = std::move(limits);
    if (!best->isRestrictive)
      break;
  }
  if (best) {
    for (Expr value : signedValues)
      best->excesses.push_back(algebra.multiply(value, -1));
    return best;
  }
  for (const Case &each : splitCases(excess, *symbol, guard)) {
    std::optional<Limits> limits = limit(each.value, each.guard, depth + 1);
    if (!limits)
      return std::nullopt;
    if (!best)
      best.emplace();
    best->excesses.append(limits->excesses);
    best->isRestrictive |= limits->isRestrictive;
  }
  return best;
}

std::optional<Limits> Prover::findLimits(Expr excess, Guard guard) {
  stepsLeft = stepsPerSearch;
  return limit(excess, guard, 0);
}

//===- HostLimits.cpp - What the host must keep for a claim to hold -------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Prover.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

std::optional<Limits> Prover::findLimitsToSkip(Guard guard, Mask lanes,
                                               std::optional<Guard> kept) {
  for (Expr inequality : getInequalities(guard.facts)) {
    Expr values = {inequality.sum, 0};
    if (!values.dependsOn(FromHost) || !isSettledByHost(values) ||
        (kept ? provesAtMost(0, inequality, *kept) : inequality.isUniform()))
      continue;
    int64_t most = algebra.lanes.getRange(inequality.rest, lanes).high;
    return Limits{{values.plus(most + 1)}};
  }
  return std::nullopt;
}

/// What follows from `room` not being negative, if it moves in steps.
static std::optional<Expr> countSteps(Algebra &algebra, Expr room) {
  SmallVector<Term> settled;
  int64_t step = room.rest.shape ? room.rest.shape->divisor : 0;
  for (const Term &term : room.getTerms())
    if (term.factor.isUniform() && Prover::isSettledByHost(term.symbol->expr))
      settled.push_back(term);
    else
      step = std::gcd(step, term.factor.getDivisor());
  if (settled.empty() || step <= 1)
    return std::nullopt;
  Expr end = algebra.makeSum(settled, room.rest.offset);
  return algebra.add(
      algebra.quotient(end, step),
      algebra.factorOut(algebra.subtract(room, end), step).first);
}

Guard Prover::roundToSteps(Guard guard) {
  auto [entry, isNew] =
      roundedGuards.try_emplace({guard.mask.shape, guard.facts});
  if (!isNew)
    return entry->second;
  for (Expr room : llvm::reverse(getInequalities(guard.facts)))
    if (std::optional<Expr> steps = countSteps(algebra, room))
      guard = guards.assume(guard, algebra.atLeastZero(*steps));
  return entry->second = guard;
}

bool Prover::canBeKept(Expr excess) {
  return algebra.getRange(excess).low <= 0 &&
         (!excess.getTraits().readsSize || excess.rest.offset <= UINT32_MAX) &&
         excess.getMagnitude() <= policy::largestLimit;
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
      return policy::findWeight(algebra.lanes, numbers, inequality.rest,
                                guard.mask);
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
  if (!canBeKept(excess))
    return std::nullopt;
  if (algebra.getRange(excess).high > 0)
    limits.excesses.push_back(excess);
  for (Expr value : signedValues)
    limits.excesses.push_back(algebra.multiply(value, -1));
  return limits;
}

/// A symbol that stands for the bound that is sought. The limit for
/// `value - mark` shows by how much it was scaled.
Expr Prover::getMark(bool isSize) {
  return algebra.getSymbol(Kind::Host, isSize ? -2 : -1, {}, {},
                           {Level::Dispatch, FromHost, 0, isSize},
                           policy::typicalSize);
}

/// If `excess` says that a multiple of `mark` is at least some number, this
/// gives the number and the multiple.
std::optional<std::pair<Expr, int64_t>> Prover::solveForMark(Expr excess,
                                                             Expr mark) {
  auto [scale, most] = algebra.factorOut(excess, *mark.getSymbol());
  if (!scale.isConstant() || scale.rest.offset >= 0 ||
      mentions(most, *mark.getSymbol()))
    return std::nullopt;
  return std::pair(most.plus(-scale.rest.offset - 1), -scale.rest.offset);
}

/// A number in host values, and a multiple of `value` that does not exceed it.
std::optional<std::pair<Expr, int64_t>>
Prover::boundMultiple(Expr value, Guard guard, unsigned depth, Limits &others) {
  Expr mark = getMark(/*isSize=*/false);
  std::optional<Limits> limits =
      limit(algebra.subtract(value, mark), guard, depth);
  if (!limits)
    return std::nullopt;
  // Each side of a choice has a bound of its own, and the largest counts.
  std::optional<std::pair<Expr, int64_t>> largest;
  SmallVector<Expr> unmarked;
  for (Expr excess : limits->excesses) {
    if (!mentions(excess, *mark.getSymbol())) {
      unmarked.push_back(excess);
      continue;
    }
    auto multiple = solveForMark(excess, mark);
    if (!multiple || (largest && largest->second != multiple->second))
      return std::nullopt;
    if (largest)
      multiple->first = algebra.maximum(largest->first, multiple->first);
    largest = multiple;
  }
  if (!largest ||
      !(largest->first.isConstant() || isSettledByHost(largest->first)))
    return std::nullopt;
  others.excesses.append(unmarked);
  return largest;
}

std::optional<Expr> Prover::findHostBound(Expr value, Guard guard,
                                          Limits &limits) {
  stepsLeft = budget::proverSteps;
  asked = value;
  auto multiple = boundMultiple(value, guard, 0, limits);
  if (!multiple)
    return std::nullopt;
  return algebra.quotient(multiple->first, multiple->second);
}

/// An upper bound in host values for a quotient whose divisor is one of them.
std::optional<Expr> Prover::boundByHost(const Symbol &quotient, Guard guard,
                                        unsigned depth, Limits &others) {
  Expr divisor = quotient.operands[1];
  if (!isSettledByHost(divisor))
    return std::nullopt;
  auto multiple = boundMultiple(quotient.operands[0], guard, depth + 1, others);
  if (!multiple)
    return std::nullopt;
  Expr most = multiple->first;
  divisor = algebra.multiply(divisor, multiple->second);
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

/// Under `i < rows * pitch`, `i / pitch` is below `rows`. This puts that bound
/// into `excess` where `rows` varies, as the length of a last, short tile does.
Expr Prover::boundByTestedRows(Expr excess, Guard guard) {
  for (const Term &term : excess.getTerms()) {
    for (Expr factor : term.symbol->getFactors()) {
      const Symbol &quotient = *factor.getSymbol();
      const Symbol *pitch = quotient.kind == Kind::Quotient
                                ? quotient.operands[1].getSymbol()
                                : nullptr;
      if (!pitch || pitch->range.low.getLow() < 0)
        continue;
      auto [multiple, others] = algebra.factorOut(excess, quotient);
      if (algebra.getRange(multiple).low < 0)
        continue;
      for (Expr room : getInequalities(guard.facts))
        if (auto [rows, rest] = algebra.factorOut(
                algebra.add(room, quotient.operands[0]), *pitch);
            rest == -1 && !rows.isConcrete() && !isSettledByHost(rows))
          return algebra.add(others, algebra.multiply(multiple, rows.plus(-1)));
    }
  }
  return excess;
}

/// Either set of limits is enough. If they ask for two sizes of one buffer,
/// this makes `limits` ask for the lesser, or if it `prefersPlain`, for one
/// that does not follow the grid.
void Prover::loosen(Limits &limits, const Limits &other, bool prefersPlain) {
  // The first limit is replaced, so it cannot stand for one of the others.
  if (other.isRestrictive || limits.excesses.empty() ||
      other.excesses.empty() ||
      !llvm::all_of(llvm::drop_begin(other.excesses), [&](Expr excess) {
        return llvm::is_contained(llvm::drop_begin(limits.excesses), excess);
      }))
    return;
  Expr &first = limits.excesses.front();
  SmallVector<Term> shared;
  for (const Term &term : first.getTerms())
    if (llvm::is_contained(other.excesses.front().getTerms(), term))
      shared.push_back(term);
  Expr common = algebra.makeSum(shared, 0);
  Expr left = algebra.subtract(first, common),
       right = algebra.subtract(other.excesses.front(), common);
  if (!common.getTraits().readsSize)
    return;
  // One may be the lesser for every problem that is not empty.
  Guard guard;
  walkSymbols(algebra.subtract(left, right), [&](const Symbol &symbol) {
    if (symbol.kind == Kind::Host && symbol.range.high.offset > 1)
      guard = guards.assume(guard, algebra.less(0, symbol.expr));
    return true;
  });
  llvm::SaveAndRestore ownSteps(stepsLeft);
  if (provesAtMost(left, right, guard) ||
      (prefersPlain && policy::isPlainerSize(left, right)))
    return;
  Expr least = provesAtMost(right, left, guard) ||
                       (prefersPlain && policy::isPlainerSize(right, left))
                   ? right
                   : algebra.minimum(left, right);
  if (isSettledByHost(least))
    first = algebra.add(common, least);
}

std::optional<Limits> Prover::limit(Expr excess, Guard guard, unsigned depth) {
  if (algebra.getRange(excess, guard.mask).high <= 0)
    return Limits();
  const Symbol *symbol = chooseSymbol(excess, /*keepsHostValues=*/true);
  if (!symbol)
    return limitHostValues(excess, guard);
  if (depth >= budget::proverDepth || stepsLeft == 0)
    return std::nullopt;
  --stepsLeft;
  ++work;
  auto [multiple, rest] = algebra.factorOut(excess, *symbol);
  SmallVector<Expr> signedValues;
  int sign = 0;
  if (isPositiveForSizes(multiple, guard.mask, signedValues))
    sign = 1;
  else if (isPositiveForSizes(algebra.multiply(multiple, -1), guard.mask,
                              signedValues))
    sign = -1;
  SmallVector<Rewrite, 4> rewrites =
      eliminate(excess, *symbol, sign, guard, [&](Expr weight) {
        return isPositiveForSizes(weight, guard.mask, signedValues);
      });
  if (rewrites.size() == 1 && !rewrites.front().isTested &&
      symbol->kind >= Kind::AtLeastZero && symbol->kind <= Kind::Choice) {
    hasPassedCases = true;
    if (splitsFirst)
      return limitCases(excess, *symbol, guard, depth);
  }
  // The last rewrite puts in the symbol's range.
  Lanes extreme = sign > 0 ? symbol->range.high : symbol->range.low;
  if (sign != 0 && extreme.getMagnitude() > policy::widestUsefulRange &&
      extreme.getMagnitude() < largestNumber)
    rewrites.pop_back();
  if (sign > 0 && policy::isPackedRow(*symbol, multiple))
    llvm::erase_if(rewrites, [](const Rewrite &each) { return !each.isFact; });
  // A constant divisor needs such help only if the quotient counts strides of
  // the host. Otherwise the quotient's own bounds are better, since they keep
  // what it has in common with the other terms.
  if (Limits others;
      symbol->kind == Kind::Quotient && sign > 0 &&
      (!symbol->operands[1].isConstant() || !multiple.isConcrete()))
    if (std::optional<Expr> most = boundByHost(*symbol, guard, depth, others)) {
      rewrites.insert(rewrites.begin(),
                      {algebra.add(rest, algebra.multiply(multiple, *most))});
      for (Expr other : others.excesses)
        signedValues.push_back(algebra.multiply(other, -1));
    }

  eliminated.push_back(symbol);
  llvm::scope_exit restore([&] { eliminated.pop_back(); });
  std::optional<Limits> best;
  bool isPastSize = false;
  for (const Rewrite &rewrite : rewrites) {
    // A fact that brings back a symbol that this search has removed leads in a
    // circle, as `end <= start + step` does after `start < end`.
    if (rewrite.isFact && llvm::any_of(eliminated, [&](const Symbol *old) {
          return algebra.factorOut(rewrite.value, *old).first != 0 &&
                 algebra.factorOut(excess, *old).first == 0;
        }))
      continue;
    // Of two tests that bound an index, the host decides which is the stricter.
    bool isFound = best && !best->isRestrictive;
    // A test such as `id <= width(image)` lets one id too many through. The
    // grid may end before that id, so its size is tried as well.
    if (isFound &&
        !((rewrite.isTested || isPastSize) && excess.getTraits().readsSize))
      break;
    // A whole number is at most zero if its multiple is below the scale.
    std::optional<Limits> limits =
        limit(rewrite.value.plus(1 - rewrite.scale), guard, depth + 1);
    if (!limits)
      continue;
    // A value that falls from the start is at its worst there anyway.
    limits->isRestrictive |=
        rewrite.isRestrictive && algebra.factorOut(asked, *symbol).first == 0;
    if (isFound)
      loosen(*best, *limits, /*prefersPlain=*/!isPastSize);
    else if (!best || !limits->isRestrictive)
      best = std::move(limits);
    isPastSize = rewrite.isInclusive && symbol->kind == Kind::Group;
  }
  if (best) {
    for (Expr value : signedValues)
      best->excesses.push_back(algebra.multiply(value, -1));
    return best;
  }
  return limitCases(excess, *symbol, guard, depth);
}

std::optional<Limits> Prover::limitCases(Expr excess, const Symbol &symbol,
                                         Guard guard, unsigned depth) {
  std::optional<Limits> all;
  for (const Case &each : splitCases(excess, symbol, guard)) {
    // The test of a case may bound only the first of several elements.
    Guard rounded =
        excess.getTraits().readsSize ? roundToSteps(each.guard) : each.guard;
    std::optional<Limits> limits =
        limit(each.value, rounded.isEmpty() ? each.guard : rounded, depth + 1);
    if (!limits)
      return std::nullopt;
    if (!all)
      all.emplace();
    all->excesses.append(limits->excesses);
    all->isRestrictive |= limits->isRestrictive;
  }
  return all;
}

std::optional<Limits> Prover::searchLimits(Expr excess, Guard guard) {
  if (excess.getTraits().readsSize)
    excess = boundByTestedRows(excess, guard);
  stepsLeft = budget::proverSteps;
  asked = excess;
  hasPassedCases = false;
  std::optional<Limits> limits = limit(excess, guard, 0);
  // The range of a test, or of a choice, forgets what the test says. A buffer
  // has no room for that, as where some lanes take one turn more.
  if (limits && hasPassedCases && excess.getTraits().readsSize) {
    llvm::SaveAndRestore splitting(splitsFirst, true);
    stepsLeft = budget::proverSteps;
    std::optional<Limits> tight = limit(excess, guard, 0);
    if (tight && llvm::all_of(tight->excesses, [&](Expr each) {
          return each.rest.offset <= policy::widestUsefulRange;
        }))
      limits = std::move(tight);
  }
  // If it is enough that no host value is negative, that is the weakest limit,
  // and it replaces any other that the search has found.
  auto needsOnlySigns = [&](Expr each, SmallVector<Expr> &signedValues) {
    return isPositiveForSizes(algebra.multiply(each, -1), guard.mask,
                              signedValues);
  };
  if (SmallVector<Expr> signedValues, others;
      needsOnlySigns(excess, signedValues) &&
      !(limits && llvm::all_of(limits->excesses, [&](Expr each) {
          return needsOnlySigns(each, others);
        }))) {
    limits.emplace();
    for (Expr value : signedValues)
      limits->excesses.push_back(algebra.multiply(value, -1));
  }
  return limits ? limits : limitCoordinates(excess, guard);
}

std::optional<Limits> Prover::findLimits(Expr excess, Guard guard) {
  // An access is asked the same in each pair that it is part of.
  std::tuple key(excess.sum, excess.rest.shape, excess.rest.offset,
                 guard.mask.shape, guard.facts);
  if (auto known = foundLimits.find(key); known != foundLimits.end())
    return known->second;
  return foundLimits[key] = searchLimits(excess, guard);
}

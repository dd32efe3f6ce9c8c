//===- ShapeLimits.cpp - Limits in whole rows and blocks ------------------===//

#include "Engine/Budgets.h"
#include "Prover.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

Strided Prover::splitByStrides(Expr value) {
  Strided split;
  llvm::MapVector<const Sum *, Expr> coordinates;
  auto add = [&](Expr stride, Expr position) {
    if (position.isConstant())
      split.base = algebra.add(split.base, algebra.multiply(stride, position));
    else
      coordinates[stride.sum] = algebra.add(coordinates[stride.sum], position);
  };
  add(1, value.rest);
  for (const Term &term : value.getTerms()) {
    Expr stride = 1, position = term.factor;
    for (Expr factor : term.symbol->getFactors()) {
      Expr &side = factor.dependsOn(FromHost) && isSettledByHost(factor)
                       ? stride
                       : position;
      side = algebra.multiply(side, factor);
    }
    add(stride, position);
  }
  for (auto [stride, position] : coordinates) {
    // In `(i + 1) * pitch`, the one belongs to the coordinate.
    Expr unit = {stride, stride ? 0 : 1};
    for (const Term &term : split.base.getTerms())
      if (term.symbol->expr == unit) {
        position = algebra.add(position, term.factor);
        split.base =
            algebra.subtract(split.base, algebra.multiply(unit, term.factor));
        break;
      }
    split.coordinates.push_back({unit, position});
  }
  return split;
}

/// Bounds each coordinate of `excess` alone. That loses what ties them
/// together, but no search has to deal with them all at once.
std::optional<Limits> Prover::limitCoordinates(Expr excess, Guard guard) {
  auto [most, coordinates] = splitByStrides(excess);
  if (coordinates.size() < 2)
    return std::nullopt;
  Limits others;
  SmallVector<Expr> signedValues;
  for (auto [stride, position] : coordinates) {
    std::optional<Expr> last = findHostBound(position, guard, others);
    if (!last || !isPositiveForSizes(stride, 1, signedValues))
      return std::nullopt;
    most = algebra.add(most, algebra.multiply(stride, *last));
  }
  stepsLeft = budget::proverSteps;
  asked = most;
  std::optional<Limits> limits = limit(most, guard, 0);
  if (!limits)
    return std::nullopt;
  limits->excesses.append(others.excesses);
  for (Expr value : signedValues)
    limits->excesses.push_back(algebra.multiply(value, -1));
  return limits;
}

/// The newest term of `value` that numbers blocks of `bytes` or of a multiple,
/// as `i / 32` does. A quotient that `guard` tests has a better bound.
const Term *Prover::findBlockNumber(Expr value, int64_t bytes, Guard guard) {
  for (const Term &term : llvm::reverse(value.getTerms())) {
    const auto &[symbol, factor] = term;
    if (symbol->kind == Kind::Quotient && symbol->operands[1].isConstant() &&
        factor.isUniform() && factor.offset > 0 && factor.offset % bytes == 0 &&
        !isSettledByHost(symbol->expr) &&
        llvm::none_of(getInequalities(guard.facts), [&](Expr room) {
          return algebra.factorOut(room, *term.symbol).first != 0;
        }))
      return &term;
  }
  return nullptr;
}

std::optional<Limits> Prover::findBlockLimits(Expr excess, int64_t bytes,
                                              Guard guard) {
  const Term *number = findBlockNumber(excess, bytes, guard);
  if (number)
    bytes = number->factor.offset;
  SmallVector<Term> settled;
  llvm::copy_if(
      excess.getTerms(), std::back_inserter(settled), [](const Term &term) {
        return term.factor.isUniform() && isSettledByHost(term.symbol->expr);
      });
  Expr base = algebra.makeSum(settled, 1);
  auto [blocks, offset] =
      algebra.factorOut(algebra.subtract(excess, base), bytes);
  int64_t last = getUpperBound(offset, guard);
  // The array need not start at a multiple of its elements' size.
  if (last >= 2 * bytes)
    return std::nullopt;

  Expr mark = getMark(/*isSize=*/true);
  // The block `i / 32 + j` is that of the position `i + 32 * j`.
  int64_t divisor = number ? number->symbol->operands[1].rest.offset : 1;
  Expr position = blocks;
  if (number)
    position = algebra.add(
        number->symbol->operands[0],
        algebra.multiply(algebra.subtract(blocks, number->symbol->expr),
                         divisor));
  Expr beyond = algebra.subtract(position.plus(1), mark);
  std::optional<Limits> limits = findLimits(beyond, guard);
  if (!limits)
    return std::nullopt;
  // With `y / 2 * pitch`, a search for the whole finds half a row too much.
  if (!number && llvm::any_of(limits->excesses, [&](Expr each) {
        auto multiple = solveForMark(each, mark);
        return multiple && multiple->second != 1;
      }))
    if (std::optional<Limits> byAxis = limitCoordinates(beyond, guard))
      limits = std::move(byAxis);
  bool isBounded = false;
  for (Expr &each : limits->excesses) {
    if (!mentions(each, *mark.getSymbol()))
      continue;
    auto multiple = solveForMark(each, mark);
    if (!multiple)
      return std::nullopt;
    auto [count, scale] = *multiple;
    Expr lastBlock = algebra.quotient(count.plus(-scale), divisor * scale);
    each = algebra.add(base.plus(last), algebra.multiply(lastBlock, bytes));
    if (!canBeKept(each))
      return std::nullopt;
    isBounded = true;
  }
  return isBounded ? limits : std::nullopt;
}

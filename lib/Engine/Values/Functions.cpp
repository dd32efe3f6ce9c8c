//===- Functions.cpp - Division, comparison and choice --------------------===//
//
// Each function settles what the ranges and the divisors of its operands allow,
// and otherwise gives a symbol in a form that equal values share.
//
//===----------------------------------------------------------------------===//

#include "Algebra.h"
#include "Engine/Budgets.h"

#include <numeric>

using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

static int64_t takeLesser(int64_t left, int64_t right) {
  return std::min(left, right);
}
static int64_t takeGreater(int64_t left, int64_t right) {
  return std::max(left, right);
}

/// A symbol of which both are multiples, as `width` is in `row * width` and
/// `width * height`. It is positive wherever the divisor is.
const Symbol *Algebra::findCommonFactor(Expr dividend, Expr divisor) {
  if (divisor.getTerms().size() != 1 || divisor.rest != 0 ||
      divisor.getTerms().front().factor.getLow() <= 0)
    return nullptr;
  for (Expr factor : divisor.getTerms().front().symbol->getFactors())
    if (getRange(factor).low >= 0 &&
        factorOut(dividend, *factor.getSymbol()).second == 0)
      return factor.getSymbol();
  return nullptr;
}

Expr Algebra::quotient(Expr dividend, Expr divisor) {
  if (!divisor.isConstant() || divisor == 0) {
    if (dividend == 0)
      return 0;
    if (const Symbol *common = findCommonFactor(dividend, divisor))
      return quotient(factorOut(dividend, *common).first,
                      factorOut(divisor, *common).first);
    Range range = getRange(dividend);
    return getSymbol(Kind::Quotient, 0, {dividend, divisor},
                     {takeLesser(range.low, 0), takeGreater(range.high, 0)}, {},
                     dividend.getTypical());
  }
  int64_t by = divisor.rest.offset;
  auto [whole, part] = factorOut(dividend, by);
  if (part.isConcrete())
    return whole;
  // (64 * group + lane) / 256 is group / 4, which all lanes share.
  int64_t common = std::gcd(by, part.sum->divisor);
  part = factorOut(part, common).first;
  by /= common;
  auto divide = [&](Lanes bound) {
    if (isBounded(bound.getMagnitude()))
      return lanes.divide(bound, by);
    return lanes.map(bound, by, [](int64_t number, int64_t size) -> int64_t {
      return isBounded(number) ? llvm::divideFloorSigned(number, size) : number;
    });
  };
  LaneRange range = getLaneRange(part);
  range = {divide(range.low), divide(range.high)};
  if (range.low == range.high)
    return add(whole, range.low);
  return add(whole, getSymbol(Kind::Quotient, 0, {part, by}, range, {},
                              part.getTypical() / by + 1));
}

Expr Algebra::remainder(Expr dividend, Expr divisor) {
  if (!divisor.isConstant() || divisor == 0) {
    if (dividend == 0)
      return 0;
    if (const Symbol *common = findCommonFactor(dividend, divisor))
      return multiply(remainder(factorOut(dividend, *common).first,
                                factorOut(divisor, *common).first),
                      common->expr);
    Range range = getRange(dividend);
    int64_t high = takeGreater(getRange(divisor).high - 1, 0);
    int64_t typical = divisor.getTypical();
    if (range.low >= 0) {
      high = takeLesser(high, range.high);
      typical = takeLesser(typical, dividend.getTypical());
    }
    return getSymbol(Kind::Remainder, 0, {dividend, divisor}, {0, high}, {},
                     typical);
  }
  int64_t by = divisor.rest.offset;
  Expr part = factorOut(dividend, by).second;
  if (part.isConcrete())
    return part;
  if (Expr turns = quotient(part, by); turns.isConcrete())
    return subtract(part, multiply(turns, by));
  // (64 * group + lane) % 256 is 64 * (group % 4) + lane.
  int64_t common = std::gcd(by, part.sum->divisor);
  auto [high, low] = factorOut(part, common);
  by /= common;
  return add(
      multiply(getSymbol(Kind::Remainder, 0, {high, by}, {0, by - 1}), common),
      low);
}

SmallVector<Expr, 2> Algebra::getQuotientsOf(const Symbol &remainder) {
  Expr dividend = remainder.operands[0], divisor = remainder.operands[1];
  SmallVector<Expr, 2> ways = {quotient(dividend, divisor)};
  if (const Symbol *inner = dividend.getSymbol();
      inner && inner->kind == Kind::Quotient)
    ways.push_back(
        quotient(inner->operands[0], multiply(inner->operands[1], divisor)));
  return ways;
}

/// The numbers that `value` has at typical sizes. One end of a clamp may be
/// typical where the other is not.
static Range getTypicalRange(Algebra &algebra, Expr value,
                             bool looksInside = true) {
  const Symbol *clamp = value.getSymbol();
  if (looksInside && clamp &&
      (clamp->kind == Kind::Minimum || clamp->kind == Kind::Maximum)) {
    auto *take = clamp->kind == Kind::Minimum ? takeLesser : takeGreater;
    Range left = getTypicalRange(algebra, clamp->operands[0], false),
          right = getTypicalRange(algebra, clamp->operands[1], false);
    return {take(left.low, right.low), take(left.high, right.high)};
  }
  Range range = algebra.getRange(value);
  return {takeGreater(range.low, -value.getTypical()),
          takeLesser(range.high, value.getTypical())};
}

Expr Algebra::getExtremum(Kind kind, Expr left, Expr right) {
  bool isMinimum = kind == Kind::Minimum;
  Expr difference = subtract(right, left);
  for (Expr isLeftLess : {atLeastZero(difference), less(left, right)})
    if (isLeftLess.isConcrete())
      return isMinimum ? choose(isLeftLess, left, right)
                       : choose(isLeftLess, right, left);
  LaneRange first = getLaneRange(left), second = getLaneRange(right);
  auto *take = isMinimum ? takeLesser : takeGreater;
  LaneRange range = {lanes.map(first.low, second.low, take),
                     lanes.map(first.high, second.high, take)};
  Range one = getTypicalRange(*this, left),
        other = getTypicalRange(*this, right);
  return getSymbol(
      kind, 0, {left, right}, range, {},
      takeGreater(-take(one.low, other.low), take(one.high, other.high)));
}

Expr Algebra::minimum(Expr left, Expr right) {
  return getExtremum(Kind::Minimum, left, right);
}

Expr Algebra::maximum(Expr left, Expr right) {
  return getExtremum(Kind::Maximum, left, right);
}

Expr Algebra::wrap(Expr value, unsigned width, bool isSigned) {
  if (const Symbol *inner = value.getSymbol();
      inner && inner->kind == Kind::Wrapped && std::abs(inner->datum) >= width)
    value = inner->operands.front();
  // The upper half of a packed word is cut off.
  for (const Term &term : Expr(value).getTerms())
    if (term.factor.isUniform() &&
        llvm::countr_zero<uint64_t>(term.factor.offset) >= int(width))
      value = subtract(value, multiply(term.symbol->expr, term.factor));
  LaneRange target = getRangeOfWidth(width, isSigned);
  int64_t low = target.low.offset, high = target.high.offset;
  if (fits(value, width, isSigned))
    return value;
  if (value.isConcrete() && isBounded(high))
    return lanes.modulo(value.rest.plus(-low), high - low + 1).plus(low);
  return getSymbol(Kind::Wrapped, isSigned ? -int64_t(width) : width, value,
                   target, {}, value.getTypical());
}

Expr Algebra::getCondition(Kind kind, ArrayRef<Expr> operands, Mask certain,
                           Mask possible) {
  if (certain == possible)
    return certain;
  return getSymbol(kind, 0, operands, {certain, possible});
}

/// Whether the first factor is negative. Of a value and its negative, a
/// comparison keeps the other.
static bool startsNegative(Expr value) {
  return value.getTerms().front().factor.getHigh() <= 0;
}

/// A loop may advance an index only while it passes a test, and then test it
/// again. If `value` holds such a choice, this compares each of its sides.
std::optional<Expr> Algebra::compareChoice(Expr value) {
  const Term &last = value.getTerms().back();
  if (last.symbol->kind != Kind::Choice)
    return std::nullopt;
  ArrayRef<Expr> operands = last.symbol->operands;
  const Symbol *test = getLiteral(operands[0]).first;
  if (test && test->kind == Kind::Both)
    test = getLiteral(test->operands[1]).first;
  Expr others = factorOut(value, *last.symbol).second;
  if (!test || test->kind != Kind::AtLeastZero || !others.sum ||
      others.sum != test->operands[0].sum)
    return std::nullopt;
  auto compare = [&](Expr side) {
    return atLeastZero(add(others, multiply(side, last.factor)));
  };
  // One side at most leads on to further choices, which keeps this linear.
  if (!operands[1].isConcrete() && !operands[2].isConcrete())
    return std::nullopt;
  return choose(operands[0], compare(operands[1]), compare(operands[2]));
}

Expr Algebra::atLeastZero(Expr value) {
  if (value.isConcrete())
    return lanes.atLeastZero(value.rest);
  if (startsNegative(value))
    return negate(atLeastZero(subtract(-1, value)));
  if (std::optional<Expr> sides = compareChoice(value))
    return *sides;
  // 64 * turn + lane < 64 * tiles holds for all lanes or for none.
  if (value.sum->divisor != 1)
    value = factorOut(value, value.sum->divisor).first;
  LaneRange range = getLaneRange(value);
  return getCondition(Kind::AtLeastZero, value, lanes.atLeastZero(range.low),
                      lanes.atLeastZero(range.high));
}

Expr Algebra::isZero(Expr value) {
  auto holdsZero = [&](LaneRange range) {
    return lanes.intersect(lanes.atLeastZero(range.high),
                           lanes.invert(lanes.atLeastZero(range.low.plus(-1))));
  };
  LaneRange range = getLaneRange(value);
  Mask possible = holdsZero(range);
  if (value.isConcrete() || possible == 0)
    return possible;
  if (range.low.getLow() >= 0 && range.high.getHigh() <= 1)
    return negate(value);
  if (range.low.getLow() >= -1 && range.high.getHigh() <= 0)
    return value.plus(1);
  if (startsNegative(value))
    value = multiply(value, -1);
  Lanes odd = lanes.modulo(value.rest, value.sum->divisor);
  if (odd == 0 && value.sum->divisor != 1)
    return isZero(factorOut(value, value.sum->divisor).first);
  possible = lanes.intersect(possible, holdsZero({odd, odd}));
  Mask certain =
      lanes.intersect(lanes.atLeastZero(range.low),
                      lanes.invert(lanes.atLeastZero(range.high.plus(-1))));
  return getCondition(Kind::IsZero, value, certain, possible);
}

Expr Algebra::both(Expr left, Expr right) {
  if (left == 1 || right == 0 || left == right)
    return right;
  if (right == 1 || left == 0)
    return left;
  if (left.isConcrete() && right.isConcrete())
    return lanes.intersect(left.rest, right.rest);
  if (left == negate(right))
    return 0;
  auto getMasks = [&](Expr condition) {
    LaneRange range = getLaneRange(condition);
    return std::pair(lanes.atLeastZero(range.low.plus(-1)),
                     lanes.atLeastZero(range.high.plus(-1)));
  };
  auto [leftCertain, leftPossible] = getMasks(left);
  auto [rightCertain, rightPossible] = getMasks(right);
  if (lanes.contains(leftCertain, rightPossible))
    return right;
  if (lanes.contains(rightCertain, leftPossible))
    return left;
  return getCondition(Kind::Both, {left, right},
                      lanes.intersect(leftCertain, rightCertain),
                      lanes.intersect(leftPossible, rightPossible));
}

Expr Algebra::choose(Expr condition, Expr ifTrue, Expr ifFalse) {
  if (condition == 1 || ifTrue == ifFalse)
    return ifTrue;
  if (condition == 0)
    return ifFalse;
  if (condition.isConcrete() && ifTrue.isConcrete() && ifFalse.isConcrete())
    return add(ifFalse, multiply(subtract(ifTrue, ifFalse), condition));
  // Some lanes add one more term to a long sum.
  if (condition.isConcrete() && ifFalse.getTerms().size() > 2)
    if (Expr more = subtract(ifTrue, ifFalse);
        more.getTerms().size() <= 1 && !more.dependsOn(FromUnknown))
      return add(ifFalse, multiply(more, condition));
  // `n < d ? 0 : n / d` only saves a division.
  for (auto [zero, other, isSmall] :
       {std::tuple(ifTrue, ifFalse, true), std::tuple(ifFalse, ifTrue, false)})
    if (const Symbol *ratio = other.getSymbol();
        zero == 0 && ratio && ratio->kind == Kind::Quotient &&
        getRange(ratio->operands[0]).low >= 0 &&
        less(ratio->operands[0], ratio->operands[1]) ==
            (isSmall ? condition : negate(condition)))
      return other;
  LaneRange first = getLaneRange(ifTrue), second = getLaneRange(ifFalse);
  LaneRange range = {lanes.map(first.low, second.low, takeLesser),
                     lanes.map(first.high, second.high, takeGreater)};
  // This is how `&&` and `||` arrive when they skip their second operand.
  if (range.low.getLow() >= 0 && range.high.getHigh() <= 1) {
    if (ifFalse.isConstant())
      return ifFalse == 0 ? both(condition, ifTrue)
                          : either(negate(condition), ifTrue);
    if (ifTrue.isConstant())
      return ifTrue == 0 ? both(negate(condition), ifFalse)
                         : either(condition, ifFalse);
    Expr opposite = negate(condition);
    if (ifTrue == condition || ifTrue == opposite)
      return choose(condition, ifTrue == condition, ifFalse);
    if (ifFalse == condition || ifFalse == opposite)
      return choose(condition, ifTrue, ifFalse == opposite);
  }
  if (condition.isConcrete() &&
      ifTrue.getTerms().size() + ifFalse.getTerms().size() <=
          budget::termsInChoice)
    return add(multiply(ifTrue, condition),
               multiply(ifFalse, negate(condition)));
  // What both sides share stays outside, where it can cancel.
  SmallVector<Term> common;
  for (const Term &term : ifTrue.getTerms())
    if (llvm::is_contained(ifFalse.getTerms(), term))
      common.push_back(term);
  if (Expr shared = makeSum(common, 0); shared != 0)
    return add(shared, choose(condition, subtract(ifTrue, shared),
                              subtract(ifFalse, shared)));
  if (ifTrue.rest.shape && ifTrue.rest.shape == ifFalse.rest.shape) {
    Lanes shared = {ifTrue.rest.shape, 0};
    return add(shared, choose(condition, subtract(ifTrue, shared),
                              subtract(ifFalse, shared)));
  }
  // So does a common divisor, which tells in what steps the value moves.
  if (int64_t step = std::gcd(ifTrue.getDivisor(), ifFalse.getDivisor());
      step > 1)
    return multiply(choose(condition, factorOut(ifTrue, step).first,
                           factorOut(ifFalse, step).first),
                    step);
  return getSymbol(Kind::Choice, 0, {condition, ifTrue, ifFalse}, range, {},
                   takeGreater(ifTrue.getTypical(), ifFalse.getTypical()));
}

std::pair<const Symbol *, bool> Algebra::getLiteral(Expr condition) {
  if (const Symbol *symbol = condition.getSymbol())
    return {symbol, true};
  ArrayRef<Term> terms = condition.getTerms();
  if (terms.size() == 1 && terms.front().factor == -1 && condition.rest == 1)
    return {terms.front().symbol, false};
  return {nullptr, false};
}

void Algebra::addInequalities(Expr condition,
                              SmallVectorImpl<Expr> &inequalities) {
  auto [symbol, holds] = getLiteral(condition);
  if (symbol && symbol->kind == Kind::AtLeastZero) {
    Expr value = symbol->operands.front();
    inequalities.push_back(holds ? value : subtract(-1, value));
  } else if (symbol && symbol->kind == Kind::IsZero) {
    Expr value = symbol->operands.front();
    if (holds)
      inequalities.append({value, multiply(value, -1)});
    else if (Range range = getRange(value); range.low >= 0)
      inequalities.push_back(value.plus(-1));
    else if (range.high <= 0)
      inequalities.push_back(subtract(-1, value));
  } else {
    inequalities.push_back(condition.plus(-1));
  }
}

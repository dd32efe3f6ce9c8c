//===- Prover.cpp - Bounds of expressions ---------------------------------===//

#include "Prover.h"
#include "Engine/Budgets.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

bool Prover::isSettledByHost(Expr value) {
  if (!value.sum || !value.rest.isUniform())
    return value.isConstant();
  if (value.sum->isSettledByHost)
    return *value.sum->isSettledByHost;
  bool isPlain =
      value.isOfHost() && hasFewerSymbols(value, budget::symbolsInCondition);
  walkSymbols(value, [&](const Symbol &symbol) {
    isPlain &= llvm::is_contained({Kind::Host, Kind::GroupCount, Kind::Product,
                                   Kind::Quotient, Kind::Remainder,
                                   Kind::Minimum, Kind::Maximum, Kind::Power,
                                   Kind::Divides, Kind::Wrapped},
                                  symbol.kind);
    return isPlain;
  });
  value.sum->isSettledByHost = isPlain;
  return isPlain;
}

const Symbol *Prover::chooseSymbol(Expr value, bool keepsHostValues) {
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

static bool isMultipleOf(const Symbol &product, const Symbol &symbol) {
  return symbol.mayBeFactorOf(product.expr) &&
         llvm::is_contained(product.getFactors(), symbol.expr);
}

/// Adds what follows from the one inequality in `rooms`, where elimination
/// would not find it.
static void addConsequences(Algebra &algebra, SmallVectorImpl<Expr> &rooms) {
  Expr room = rooms.front();
  // What is below a lane's own minimum is below both of its sides.
  if (const Symbol *least = Expr(room.sum, 0).getSymbol();
      least && least->kind == Kind::Minimum && !least->expr.isUniform())
    for (Expr side : least->operands)
      if (!side.isConcrete())
        rooms.push_back(algebra.add(side, room.rest));
  // A number that is not negative is at least its remainder.
  for (const auto &[symbol, factor] : room.getTerms())
    if (symbol->kind == Kind::Remainder && factor == 1 &&
        !symbol->expr.isOfHost() && room.getTerms().size() > 1 &&
        algebra.getRange(symbol->operands[0]).low >= 0)
      rooms.push_back(algebra.add(
          room, algebra.subtract(symbol->operands[0], symbol->expr)));
  // If `i * pitch < n * pitch`, then `i < n`.
  if (room.rest != -1 || !room.sum ||
      room.getTerms().back().symbol->kind != Kind::Product)
    return;
  for (Expr pitch : room.getTerms().back().symbol->getFactors())
    if (auto [steps, rest] = algebra.factorOut(room, *pitch.getSymbol());
        rest == -1 && Prover::isSettledByHost(pitch) &&
        algebra.getRange(pitch).low >= 0)
      rooms.insert(rooms.begin(), steps.plus(-1));
}

/// Adds what follows if `condition` rules out the very end of an axiom or of
/// one of the `older` inequalities. From `x >= 2` and `x != 2` follows `x >=
/// 3`.
void Prover::addStricter(Expr condition, ArrayRef<Expr> older,
                         SmallVectorImpl<Expr> &rooms) {
  auto [test, holds] = Algebra::getLiteral(condition);
  if (!test || test->kind != Kind::IsZero || holds)
    return;
  Expr value = test->operands.front();
  SmallVector<Expr, 4> axioms = getAxioms(*value.getTerms().back().symbol);
  for (Expr room : {value, algebra.multiply(value, -1)})
    if (llvm::is_contained(older, room) || llvm::is_contained(axioms, room))
      rooms.push_back(room.plus(-1));
}

ArrayRef<Expr> Prover::getInequalities(const Fact *facts) {
  // Each list is made from the one before it.
  ArrayRef<Expr> older;
  SmallVector<const Fact *> missing;
  for (; facts; facts = facts->previous) {
    if (facts->inequalities) {
      older = *facts->inequalities;
      break;
    }
    missing.push_back(facts);
  }
  for (const Fact *fact : llvm::reverse(missing)) {
    SmallVector<Expr> rooms;
    algebra.addInequalities(fact->condition, rooms);
    if (rooms.empty())
      addStricter(fact->condition, older, rooms);
    else if (rooms.size() == 1)
      addConsequences(algebra, rooms);
    // Each turn of an unrolled loop makes the test of the last one stricter.
    size_t own = rooms.size();
    for (Expr room : older)
      if (rooms.size() < budget::inequalities &&
          llvm::none_of(ArrayRef(rooms).take_front(own), [&](Expr newer) {
            return newer.sum == room.sum &&
                   newer.rest.shape == room.rest.shape &&
                   newer.rest.offset <= room.rest.offset;
          }))
        rooms.push_back(room);
    fact->inequalities = older = ArrayRef(rooms).copy(algebra.allocator);
  }
  return older;
}

/// The axioms that follow from the kind of `symbol`.
static ArrayRef<Expr> findAxiomsOfKind(Algebra &algebra, const Symbol &symbol) {
  SmallVector<Expr, 2> axioms;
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
    else if (symbol.datum >= Symbol::Falling)
      isAtLeast(operands[1], self);
    break;
  case Kind::Bits:
    // Neither a mask nor a shift to the right makes a number larger.
    if (symbol.datum == int64_t(program::Opcode::And) ||
        (symbol.datum == int64_t(program::Opcode::ShrU) &&
         algebra.getRange(operands[1]).low >= 0 &&
         algebra.getRange(operands[1]).high < operands[3].rest[0]))
      for (Expr operand : operands.take_front(
               symbol.datum == int64_t(program::Opcode::And) ? 2 : 1))
        if (!operand.isConcrete() && algebra.getRange(operand).low >= 0)
          isAtLeast(operand, self);
    break;
  default:
    break;
  }
  return ArrayRef(axioms).copy(algebra.allocator);
}

SmallVector<Expr, 4> Prover::getAxioms(const Symbol &symbol) {
  if (!symbol.axiomsOfKind)
    symbol.axiomsOfKind = findAxiomsOfKind(algebra, symbol);
  SmallVector<Expr, 4> axioms(symbol.axioms);
  llvm::append_range(axioms, *symbol.axiomsOfKind);
  return axioms;
}

/// Whether `symbol` is not negative because its operands are not.
static bool keepsSign(const Symbol &symbol,
                      llvm::function_ref<bool(Expr)> isNotNegative) {
  if (symbol.kind == Kind::Quotient)
    return isNotNegative(symbol.operands.front());
  return symbol.kind == Kind::Minimum &&
         llvm::all_of(symbol.operands, isNotNegative);
}

/// `sign` is that of what multiplies `symbol` in `value`, or zero if unknown.
SmallVector<Prover::Rewrite, 4>
Prover::eliminate(Expr value, const Symbol &symbol, int sign, Guard guard,
                  llvm::function_ref<bool(Expr)> isNotNegative) {
  SmallVector<Rewrite, 4> rewrites;
  Expr multiple = algebra.factorOut(value, symbol).first;
  auto cancel = [&](Expr weight, Lanes factor, Expr inequality) {
    int64_t scale = std::abs(factor.offset);
    int64_t common = std::gcd(scale, weight.getDivisor());
    if (common != 1)
      weight = algebra.factorOut(weight, common).first;
    scale /= common;
    rewrites.push_back({algebra.add(algebra.multiply(value, scale),
                                    algebra.multiply(weight, inequality)),
                        scale});
    rewrites.back().isInclusive =
        inequality.rest.getHigh() == 0 && inequality.getTraits().readsSize;
  };
  auto use = [&](Expr inequality) {
    if (!symbol.mayBeFactorOf(inequality))
      return;
    for (const auto &[known, factor] : inequality.getTerms()) {
      if (!factor.isUniform() || !isMultipleOf(*known, symbol))
        continue;
      if (known == &symbol && sign * factor.offset < 0)
        return cancel(algebra.multiply(multiple, sign), factor, inequality);
      if (known == &symbol)
        continue;
      // A product cancels as a whole, also within a larger one.
      Expr weight = value;
      for (Expr each : known->getFactors())
        weight = algebra.factorOut(weight, *each.getSymbol()).first;
      weight = algebra.multiply(weight, factor.offset < 0 ? 1 : -1);
      if (weight != 0 && isNotNegative(weight))
        return cancel(weight, factor, inequality);
    }
  };
  llvm::for_each(getInequalities(guard.facts), use);
  // A fact that makes the value the same in all lanes is about this very value.
  auto *even = llvm::find_if(rewrites, [](const Rewrite &rewrite) {
    return rewrite.value.rest.isUniform();
  });
  if (even != rewrites.end())
    std::rotate(rewrites.begin(), even, even + 1);
  size_t tested = rewrites.size();
  for (Expr axiom : getAxioms(symbol)) {
    if (!llvm::is_contained(symbol.axioms, axiom))
      use(axiom);
    // The test at the head of a loop is stricter than the loop's invariant.
    else if (llvm::none_of(getInequalities(guard.facts), [&](Expr known) {
               return known.sum == axiom.sum &&
                      known.rest.shape == axiom.rest.shape &&
                      known.rest.offset <= axiom.rest.offset;
             }))
      use(guards.decide(guard, algebra.isZero(axiom)) == false ? axiom.plus(-1)
                                                               : axiom);
  }
  for (auto [index, rewrite] : llvm::enumerate(rewrites)) {
    rewrite.isFact = index < tested;
    rewrite.isTested = rewrite.isFact || symbol.kind == Kind::Minimum;
  }

  // A clamp to `size - 1` is not negative wherever there is a size.
  if (sign < 0 && symbol.range.low.getLow() < 0 &&
      (symbol.kind != Kind::Quotient || !symbol.operands[1].isConstant()) &&
      keepsSign(symbol, isNotNegative))
    rewrites.push_back({algebra.factorOut(value, symbol).second, 1});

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

/// Tests of which just one holds wherever `condition` does. A conjunction fails
/// in its first part, or else in its second.
static SmallVector<Expr, 2> getWays(Algebra &algebra, Expr condition) {
  auto [test, holds] = Algebra::getLiteral(condition);
  if (!test || test->kind != Kind::Both || holds)
    return {condition};
  Expr first = test->operands[0], second = test->operands[1];
  return {algebra.negate(first), algebra.both(first, algebra.negate(second))};
}

SmallVector<Prover::Case, 2>
Prover::splitCases(Expr value, const Symbol &symbol, Guard guard) {
  static const std::array<Expr, 2> truths = {1, 0};
  ArrayRef<Expr> operands = symbol.operands;
  Expr condition;
  if (symbol.isTest()) {
    condition = symbol.expr;
    operands = truths;
  } else if (symbol.kind == Kind::Choice)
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
    for (Expr way : getWays(algebra, condition)) {
      Guard inner = guards.assume(guard, way);
      // The newest test may make the same choice.
      if (guard.facts && !inner.isEmpty())
        inner =
            guards.assume(inner, guards.refine(inner, guard.facts->condition));
      if (!inner.isEmpty())
        cases.push_back(
            {algebra.add(others, algebra.multiply(multiple, side)), inner});
    }
    condition = algebra.negate(condition);
  }
  return cases;
}

int64_t Prover::bound(Expr value, Guard guard, int64_t enough, unsigned depth) {
  int64_t best = algebra.getRange(value, guard.mask).high;
  if (best <= enough || value.isConcrete() || depth == budget::proverDepth ||
      stepsLeft == 0)
    return best;
  // Unrolled code asks the same again, with other constants added.
  std::tuple key(value.sum, value.rest.shape, guard.mask.shape, guard.facts);
  if (auto known = bounds.find(key); known != bounds.end()) {
    best = addBounds(known->second.excess, value.rest.offset);
    if (best <= enough || known->second.isLeast)
      return best;
  }
  // A multiple of four that is at most three is at most zero.
  int64_t step = value.getStep();
  auto roundDown = [&](int64_t number) {
    return isBounded(number)
               ? number - llvm::mod(number - value.rest.offset, step)
               : number;
  };
  best = roundDown(search(value, guard, best,
                          addBounds(roundDown(enough), step - 1), depth));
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
  auto isNotNegative = [&](Expr weight) {
    return bound(algebra.multiply(weight, -1), guard, 0, depth + 1) <= 0;
  };
  int sign = 0;
  if (isNotNegative(multiple))
    sign = 1;
  else if (bound(multiple, guard, 0, depth + 1) <= 0)
    sign = -1;
  for (const Rewrite &rewrite :
       eliminate(value, symbol, sign, guard, isNotNegative)) {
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
  stepsLeft = budget::proverSteps;
  return bound(value, guard, enough, 0);
}

Answer Prover::ask(Expr condition, Guard guard) {
  auto isProved = [&](Expr claim) {
    Guard implied = guards.assume(guard, claim);
    if (implied.isEmpty() || implied.mask != guard.mask)
      return false;
    return llvm::all_of(
        getConditions(implied.facts, guard.facts), [&](Expr part) {
          auto [symbol, holds] = Algebra::getLiteral(part);
          // Either side of zero serves for a value that must not be zero.
          if (symbol && symbol->kind == Kind::IsZero && !holds)
            return provesAtMost(1, symbol->operands[0], guard) ||
                   provesAtMost(symbol->operands[0], -1, guard);
          SmallVector<Expr, 2> rooms;
          algebra.addInequalities(part, rooms);
          assert(!rooms.empty() && "an empty list of claims is no proof");
          return llvm::all_of(
              rooms, [&](Expr room) { return provesAtMost(0, room, guard); });
        });
  };
  if (guard.isEmpty() || isProved(condition))
    return Answer::Yes;
  return isProved(algebra.negate(condition)) ? Answer::No : Answer::Unknown;
}

bool Prover::isContradictory(Guard guard) {
  unsigned read = 0;
  for (const Fact *fact = guard.facts;
       fact && fact->previous && read++ != budget::glanceDepth;
       fact = fact->previous)
    if (ask(fact->condition, {guard.mask, fact->previous}) == Answer::No)
      return true;
  return false;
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
      if (const Symbol *lowest = part.getSymbol()->lowest)
        signedValues.push_back(lowest->expr);
      else if (part.dependsOn(FromHost) && isSettledByHost(part))
        signedValues.push_back(part);
      else if (!keepsSign(*part.getSymbol(), [&](Expr operand) {
                 if (isPositiveForSizes(operand, mask, signedValues))
                   return true;
                 // The last index, `size - 1`, is not negative wherever there
                 // is a size.
                 bool isLast = operand.rest == -1 &&
                               operand.dependsOn(FromHost) &&
                               isSettledByHost(operand);
                 if (isLast)
                   signedValues.push_back(operand);
                 return isLast;
               }))
        return false;
    }
  }
  return true;
}

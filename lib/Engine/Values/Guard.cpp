//===- Guard.cpp - Who runs a piece of code -------------------------------===//

#include "Guard.h"
#include "Engine/Budgets.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

static unsigned getDepth(const Fact *facts) { return facts ? facts->depth : 0; }

SmallVector<Expr> engine::getConditions(const Fact *facts, const Fact *base) {
  SmallVector<Expr> conditions;
  for (; facts && facts != base; facts = facts->previous)
    conditions.push_back(facts->condition);
  std::reverse(conditions.begin(), conditions.end());
  return conditions;
}

const Fact *engine::getCommonFacts(const Fact *left, const Fact *right) {
  while (left && right && left != right) {
    if (left->depth < right->depth)
      std::swap(left, right);
    if (left->depth != right->depth) {
      left = getDepth(left->jump) >= right->depth ? left->jump : left->previous;
      continue;
    }
    bool mayJump = left->jump != right->jump;
    left = mayJump ? left->jump : left->previous;
    right = mayJump ? right->jump : right->previous;
  }
  return left == right ? left : nullptr;
}

/// The jump of a list that follows `previous`.
static const Fact *getJump(const Fact *previous) {
  const Fact *near = previous ? previous->jump : nullptr;
  return near && previous->depth - near->depth ==
                     near->depth - getDepth(near->jump)
             ? near->jump
             : previous;
}

Mask Guards::getPossibleLanes(Expr condition) {
  return algebra.lanes.atLeastZero(
      algebra.getLaneRange(condition).high.plus(-1));
}

static bool isComparison(const Symbol &symbol) {
  return symbol.kind == Kind::AtLeastZero || symbol.kind == Kind::IsZero;
}

/// What `test` gives if `known` gives `isTrue`, and the operand of `test`
/// exceeds that of `known` by `lead`.
static std::optional<bool> compare(const Symbol &known, bool isTrue,
                                   const Symbol &test, Range lead) {
  if (known.kind == Kind::IsZero && !isTrue)
    return std::nullopt;
  if (known.kind == Kind::AtLeastZero)
    lead =
        isTrue ? Range{lead.low, unbounded} : Range{-unbounded, lead.high - 1};
  if (lead.high < 0 || (test.kind == Kind::IsZero && lead.low > 0))
    return false;
  if (test.kind == Kind::AtLeastZero && lead.low >= 0)
    return true;
  return std::nullopt;
}

/// The sum that `condition` compares, or else the symbol that it is.
static const Sum *getSubject(Expr condition) {
  const Symbol *symbol = Algebra::getLiteral(condition).first;
  return !symbol                 ? condition.sum
         : isComparison(*symbol) ? symbol->operands.front().sum
                                 : symbol->expr.sum;
}

std::optional<bool> Guards::decide(Guard guard, Expr condition,
                                   unsigned depth) {
  Range range = algebra.getRange(condition, guard.mask);
  if (range.low > 0 || range.high <= 0)
    return range.low > 0;
  auto [symbol, holds] = Algebra::getLiteral(condition);
  const Sum *subject = getSubject(condition);
  unsigned read = 0;
  for (const Fact *fact = guard.facts; fact && read++ != budget::factsRead;
       fact = fact->previous) {
    if (fact->subject != subject)
      continue;
    if (fact->condition == condition)
      return true;
    auto [known, isTrue] = Algebra::getLiteral(fact->condition);
    if (!symbol || !known)
      continue;
    if (known == symbol)
      return isTrue == holds;
    if (!isComparison(*known) || !isComparison(*symbol))
      continue;
    // The two compare the same sum with different numbers.
    Range lead = algebra.lanes.getRange(
        algebra.lanes.subtract(symbol->operands.front().rest,
                               known->operands.front().rest),
        guard.mask);
    if (std::optional<bool> result = compare(*known, isTrue, *symbol, lead))
      return *result == holds;
  }
  if (!symbol || symbol->kind != Kind::Both || !guard.facts ||
      depth == budget::glanceDepth)
    return std::nullopt;
  std::optional<bool> right = decide(guard, symbol->operands[1], depth + 1);
  if (!right)
    return std::nullopt;
  std::optional<bool> both =
      *right ? decide(guard, symbol->operands[0], depth + 1) : false;
  return both ? std::optional(*both == holds) : std::nullopt;
}

Expr Guards::refine(Guard guard, Expr value) {
  if (!guard.facts)
    return value;
  for (const Term &term : value.getTerms()) {
    for (const Expr &factor : term.symbol->getFactors()) {
      const Symbol &choice = *factor.getSymbol();
      if (choice.kind != Kind::Choice &&
          (!choice.isTest() || Algebra::getLiteral(value).first))
        continue;
      if (std::optional<bool> holds =
              decide(guard, choice.isTest() ? factor : choice.operands[0])) {
        auto [multiple, others] = algebra.factorOut(value, choice);
        Expr side =
            choice.isTest() ? Expr(*holds) : choice.operands[*holds ? 1 : 2];
        return refine(guard,
                      algebra.add(others, algebra.multiply(multiple, side)));
      }
    }
  }
  return value;
}

Expr Guards::unclamp(Guard guard, Expr value) {
  for (const Term &term : guard.facts ? value.getTerms() : ArrayRef<Term>()) {
    for (const Expr &factor : term.symbol->getFactors()) {
      const Symbol &clamp = *factor.getSymbol();
      if (clamp.kind != Kind::Minimum && clamp.kind != Kind::Maximum)
        continue;
      for (auto [side, other] :
           {std::pair(clamp.operands[0], clamp.operands[1]),
            std::pair(clamp.operands[1], clamp.operands[0])}) {
        Expr isPassed = clamp.kind == Kind::Minimum ? algebra.less(other, side)
                                                    : algebra.less(side, other);
        if (decide(guard, isPassed) != false &&
            decide(guard, algebra.isZero(algebra.subtract(side, factor))) !=
                true)
          continue;
        auto [multiple, others] = algebra.factorOut(value, clamp);
        return unclamp(guard,
                       algebra.add(others, algebra.multiply(multiple, side)));
      }
    }
  }
  return value;
}

Guard Guards::assume(Guard guard, Expr condition, unsigned depth) {
  guard.mask = algebra.lanes.intersect(guard.mask, getPossibleLanes(condition));
  if (condition.isConcrete() || guard.isEmpty())
    return guard;
  if (std::optional<bool> known = decide(guard, condition))
    return *known ? guard : Guard{0};

  if (auto [symbol, holds] = Algebra::getLiteral(condition);
      symbol && symbol->kind == Kind::Both &&
      depth != budget::conjunctionDepth) {
    Expr left = symbol->operands[0], right = symbol->operands[1];
    if (holds) {
      // The conditions of a chain of branches share all but their last parts.
      std::tuple key(guard.facts, guard.mask.shape, symbol);
      if (auto known = splits.find(key); known != splits.end())
        return known->second;
      guard = assume(assume(guard, left, depth + 1), right, depth + 1);
      return splits[key] = guard;
    }
    for (auto [one, other] : {std::pair(left, right), std::pair(right, left)})
      if (std::optional<bool> known = decide(guard, one))
        return *known ? assume(guard, algebra.negate(other), depth + 1) : guard;
  }

  const Fact *&list = lists[{guard.facts, condition.sum, condition.rest.shape,
                             condition.rest.offset}];
  if (!list) {
    Traits traits = condition.getTraits();
    if (guard.facts)
      traits.add(guard.facts->traits);
    list = new (algebra.allocator) Fact{condition,
                                        guard.facts,
                                        getSubject(condition),
                                        getDepth(guard.facts) + 1,
                                        traits,
                                        getJump(guard.facts)};
  }
  return {guard.mask, list};
}

bool Guards::implies(Guard guard, const Fact *facts) {
  for (const Fact *common = getCommonFacts(guard.facts, facts);
       facts && facts != common; facts = facts->previous)
    if (!decide(guard, facts->condition).value_or(false))
      return false;
  return true;
}

Expr Guards::getCondition(Guard guard, Guard outer) {
  // The guards of a chain of branches share all but their newest facts.
  Expr condition = 1;
  SmallVector<const Fact *> newest;
  for (const Fact *fact = guard.facts; fact && fact != outer.facts;
       fact = fact->previous) {
    if (auto known = conjunctions.find({fact, outer.facts});
        known != conjunctions.end()) {
      condition = known->second;
      break;
    }
    newest.push_back(fact);
  }
  for (const Fact *fact : llvm::reverse(newest))
    conjunctions[{fact, outer.facts}] = condition =
        algebra.both(condition, fact->condition);
  Mask possible =
      algebra.lanes.intersect(outer.mask, getPossibleLanes(condition));
  if (algebra.lanes.contains(guard.mask, possible))
    return condition;
  return algebra.both(guard.mask, condition);
}

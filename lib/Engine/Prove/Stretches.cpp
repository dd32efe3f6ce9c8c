//===- Stretches.cpp - The bytes that accesses touch ----------------------===//

#include "Engine/Policy.h"
#include "Overlap.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

Stretch engine::getStretch(Trace &trace, const Event &event) {
  const Access &access = trace.getAccess(event);
  int64_t bytes = int64_t(access.parts) * access.partBytes;
  if (access.vectorBytes <= bytes || !access.writes())
    return {event.value, bytes};
  auto alignment = static_cast<int64_t>(llvm::PowerOf2Ceil(access.vectorBytes));
  Expr vector = trace.algebra.factorOut(event.value, alignment).first;
  return {trace.algebra.multiply(vector, alignment), access.vectorBytes};
}

void engine::cancelSharedTerms(Algebra &algebra, Expr &left, Expr &right,
                               Level level) {
  SmallVector<Term> common;
  for (const Term &term : left.getTerms())
    for (const Term &other : right.getTerms())
      if (term.symbol == other.symbol && term.factor == other.factor &&
          term.factor.isUniform() && term.symbol->traits.level <= level)
        common.push_back(term);
  if (common.empty())
    return;
  Expr sum = algebra.makeSum(common, 0);
  for (Expr *value : {&left, &right})
    *value =
        value->sum == sum.sum ? value->rest : algebra.subtract(*value, sum);
}

Expr engine::spellDividend(Algebra &algebra, Expr value) {
  for (const auto &[symbol, factor] : value.getTerms()) {
    if (symbol->kind != Symbol::Kind::Remainder || factor.getHigh() > 0)
      continue;
    Expr dividend = symbol->operands[0], divisor = symbol->operands[1];
    // A dividend that is known in each lane shows in the lanes of `value`.
    int64_t own = dividend.sum
                      ? dividend.getTerms().back().factor.offset
                      : dividend.rest.getHigh() - dividend.rest.getLow();
    Expr whole =
        dividend.sum
            ? algebra.factorOut(value, *dividend.getTerms().back().symbol).first
            : value.rest.getHigh() - value.rest.getLow();
    if (own == 0 || !whole.isConstant() || whole == 0 ||
        whole.rest.offset % own != 0)
      continue;
    Expr digits = algebra.add(
        algebra.multiply(algebra.quotient(dividend, divisor), divisor),
        symbol->expr);
    return algebra.add(value,
                       algebra.multiply(algebra.subtract(digits, dividend),
                                        whole.rest.offset / own));
  }
  return value;
}

bool engine::excludeEachOther(Trace &trace, const Event &left,
                              const Event &right, Level shared) {
  const Fact *common = getCommonFacts(left.guard.facts, right.guard.facts);
  auto rulesOut = [&](Guard known, const Fact *facts) {
    for (; facts != common && known.facts != common;
         facts = facts->previous, ++trace.steps)
      if (facts->condition.getTraits().level <= shared &&
          trace.guards.decide(known, facts->condition) == false)
        return true;
    return false;
  };
  return rulesOut(left.guard, right.guard.facts) ||
         rulesOut(right.guard, left.guard.facts);
}

bool engine::excludeEachOtherInSubgroup(Trace &trace, const Event &left,
                                        const Event &right) {
  // An iteration with a counter may be another one in each invocation.
  if (left.iteration || right.iteration)
    return false;
  auto rulesOut = [&](const Event &whole, const Event &other) {
    Guard both = {other.guard.mask, whole.guard.facts};
    for (Expr test : getConditions(
             other.guard.facts, getCommonFacts(other.guard.facts, both.facts)))
      both = trace.guards.assume(both, test);
    return both.isEmpty() && trace.keepsSubgroupsWhole(whole.guard.facts);
  };
  return (trace.getAccess(left).isCooperative() && rulesOut(left, right)) ||
         (trace.getAccess(right).isCooperative() && rulesOut(right, left));
}

int64_t engine::getSpread(Algebra &algebra, Expr left, Expr right) {
  Range one = algebra.getRange(left), other = algebra.getRange(right);
  if (!isBounded(one.low) || !isBounded(one.high) || !isBounded(other.low) ||
      !isBounded(other.high))
    return INT64_MAX;
  return std::max(one.high - other.low, other.high - one.low);
}

bool engine::mayMeetByWrapping(Trace &trace, const Event &left,
                               const Event &right, Level shared) {
  Expr one = left.value, other = right.value;
  cancelSharedTerms(trace.algebra, one, other, shared);
  return getSpread(trace.algebra, one, other) > INT32_MAX;
}

std::optional<Limits> engine::findLimitsForHalves(Trace &trace,
                                                  const Event &left,
                                                  const Event &right) {
  Algebra &algebra = trace.algebra;
  if (left.value.sum == right.value.sum ||
      trace.getObject(left).space == Space::Image ||
      !(left.value.dependsOn(FromHost) || right.value.dependsOn(FromHost)))
    return std::nullopt;
  for (auto [lower, upper] :
       {std::pair(&left, &right), std::pair(&right, &left)}) {
    Stretch below = getStretch(trace, *lower),
            above = getStretch(trace, *upper);
    Limits limits;
    std::optional<Expr> end = trace.prover.findHostBound(
        below.first.plus(below.bytes), lower->guard, limits);
    std::optional<Expr> start =
        end ? trace.prover.findHostBound(algebra.multiply(above.first, -1),
                                         upper->guard, limits)
            : std::nullopt;
    if (!start)
      continue;
    Expr excess = algebra.add(*end, *start);
    limits.excesses.push_back(excess);
    if (policy::isPlausibleForHalves(excess,
                                     policy::areSeparateRegions(left, right)) &&
        policy::isFair(trace, *lower, limits) &&
        policy::isFair(trace, *upper, limits))
      return limits;
  }
  return std::nullopt;
}

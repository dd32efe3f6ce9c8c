//===- Premises.cpp - Bearing out what a trace took for granted -----------===//

#include "Premises.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// `value` with each of the first symbols of `pairs` replaced by the second,
/// all at once. It is absent if another symbol from `birth` on is left.
static std::optional<Expr> substitute(Algebra &algebra, Expr value,
                                      ArrayRef<std::pair<Expr, Expr>> pairs,
                                      uint32_t birth) {
  Expr sum = value.rest;
  for (const Term &term : value.getTerms()) {
    Expr product = term.factor;
    for (Expr factor : term.symbol->getFactors()) {
      const auto *pair = llvm::find_if(
          pairs, [&](auto &each) { return each.first == factor; });
      if (pair == pairs.end() && factor.getTraits().birth >= birth)
        return std::nullopt;
      product = algebra.multiply(product,
                                 pair == pairs.end() ? factor : pair->second);
    }
    sum = algebra.add(sum, product);
  }
  return sum;
}

bool Premises::bearOut(const Event &event, Expr excess, Guard guard) {
  if (guard.isEmpty() || trace.prover.provesAtMost(excess, 0, guard))
    return true;
  std::optional<Limits> limits;
  if (mayLimit)
    limits = trace.prover.findLimits(excess, guard);
  if (!limits || !policy::suitsPremise(excess, *limits) ||
      !policy::isFair(trace, event, *limits))
    return false;
  conditions.push_back({&event, guard, std::move(*limits), 0});
  return true;
}

/// The test at the head of a loop has no guard that bounds the counter. But the
/// iteration is the first, or else the one before it passed that test.
bool Premises::bearOutByInduction(const Event &event) {
  const Iteration *loop = event.iteration;
  while (loop && event.value.getTraits().birth < loop->counter.getSymbol()->id)
    loop = loop->outer;
  if (!loop)
    return false;
  SmallVector<std::pair<Expr, Expr>> firsts = {{loop->counter, 0}};
  SmallVector<std::pair<Expr, Expr>> nexts = {
      {loop->counter, loop->counter.plus(1)}};
  for (auto [symbol, next] : loop->carried) {
    firsts.emplace_back(symbol, symbol.getSymbol()->operands[1]);
    nexts.emplace_back(symbol, next);
  }
  uint32_t birth = loop->counter.getSymbol()->id;
  std::optional<Expr> first =
      substitute(trace.algebra, event.value, firsts, birth);
  std::optional<Expr> next =
      substitute(trace.algebra, event.value, nexts, birth);
  auto within = [&](Guard guard) {
    return Guard{trace.algebra.lanes.intersect(guard.mask, event.guard.mask),
                 guard.facts};
  };
  size_t known = conditions.size();
  if (first && next && bearOut(event, *next, within(loop->next)) &&
      bearOut(event, *first, within(loop->entry)))
    return true;
  conditions.resize(known);
  return false;
}

Premises::Premises(Trace &trace, bool mayLimit)
    : trace(trace), mayLimit(mayLimit) {
  size_t lastWork = trace.getWork() + budget::premises;
  // Unrolled code takes the same again, and the last time is mostly the
  // strongest.
  using Key = std::tuple<NodeId, const Sum *, const Shape *, const Shape *,
                         const Fact *>;
  DenseMap<Key, int64_t> strongest;
  for (const Event &event : llvm::reverse(trace.events)) {
    if (event.kind != Event::Kind::Premise || failed.contains(event.node))
      continue;
    auto [known, isNew] = strongest.try_emplace(
        {event.node, event.value.sum, event.value.rest.shape,
         event.guard.mask.shape, event.guard.facts});
    if (!isNew && event.value.rest.offset <= known->second)
      continue;
    known->second = event.value.rest.offset;
    if (trace.getWork() > lastWork ||
        !(bearOut(event, event.value, event.guard) ||
          bearOutByInduction(event)))
      failed.insert(event.node);
  }

  for (Condition &condition : conditions)
    condition.cause = causes
                          .try_emplace(condition.event->node,
                                       Influence::getBit(causes.size()))
                          .first->second;
  influence = {trace.survey, [&](NodeId node) { return causes.lookup(node); }};
}

//===- Invariants.cpp - What holds in every iteration ---------------------===//
//
// Each bound is shown by induction, once the body has been run: it holds as the
// summary starts, and an iteration that goes on keeps it. It then becomes an
// axiom of its symbol, and so holds in each lane that has that symbol's value.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Interpreter.h"

using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

/// Whether `value` is the same in all iterations of `loop`.
static bool isInvariant(Expr value, const Iteration &loop) {
  return value.getTraits().birth < loop.counter.getSymbol()->id;
}

/// A later iteration runs only if the one before it passed its tests. That
/// bounds the counter before the test of a `do`-`while`, and in a loop that
/// ends at an equality.
void Interpreter::boundCounter(NodeId loop) {
  const Symbol &counter = *iteration->counter.getSymbol();
  const Guard &entry = iteration->entry;
  for (Expr test : getConditions(iteration->next.facts, entry.facts)) {
    auto [symbol, holds] = Algebra::getLiteral(test);
    if (!symbol || (symbol->kind != Kind::AtLeastZero &&
                    (symbol->kind != Kind::IsZero || holds)))
      continue;
    Expr room = symbol->operands.front();
    if (symbol->kind == Kind::AtLeastZero && !holds)
      room = algebra.subtract(-1, room);
    auto [step, atFirst] = algebra.factorOut(room, counter);
    if (step == 0 || !isInvariant(step, *iteration) ||
        !isInvariant(atFirst, *iteration))
      continue;
    if (symbol->kind == Kind::AtLeastZero) {
      if (trace.prover.provesAtMost(step, atFirst, entry))
        algebra.addAxiom(counter, algebra.subtract(room, step));
      continue;
    }
    // A distance that shrinks by one cannot pass zero unnoticed.
    if (step != 1 && step != -1)
      continue;
    Expr overshoot = algebra.multiply(atFirst, step);
    current = loop;
    if (!trace.prover.provesAtMost(overshoot, 0, entry)) {
      if (!mayAssume() || iteration->isEcho)
        continue;
      assume(overshoot, entry);
    }
    algebra.addAxiom(counter, algebra.multiply(room, -step.rest.offset));
  }
}

/// The numbers with which `values` compare `carried`, and their neighbours.
static SmallVector<Expr> findThresholds(Algebra &algebra, ArrayRef<Expr> values,
                                        const Symbol &carried,
                                        const Iteration &loop) {
  SmallVector<Expr> thresholds;
  walkSymbols(values, [&](const Symbol &symbol) {
    if (symbol.kind == Kind::AtLeastZero || symbol.kind == Kind::IsZero) {
      auto [factor, rest] = algebra.factorOut(symbol.operands.front(), carried);
      if ((factor == 1 || factor == -1) && isInvariant(rest, loop))
        for (int64_t offset : {-1, 0, 1})
          thresholds.push_back(
              algebra.multiply(rest, -factor.rest.offset).plus(offset));
    }
    return symbol.id > carried.id && symbol.isFunction();
  });
  return thresholds;
}

/// Looks for a bound that `carried` never passes upwards, or with a `sign` of
/// -1 downwards. A stack's pointer has one, and so do the ends of a search.
void Interpreter::boundCarried(const Symbol &carried, Expr next, int64_t sign) {
  Prover &prover = trace.prover;
  Expr before = algebra.multiply(carried.expr, sign);
  Expr after = algebra.multiply(next, sign);
  Expr first = algebra.multiply(carried.operands[1], sign);
  auto goesOnFrom = [&](Expr most) {
    return trace.guards.assume(iteration->next,
                               algebra.less(before, most.plus(1)));
  };
  auto adopt = [&](Expr most) {
    Guard guard = goesOnFrom(most);
    if (!prover.provesAtMost(first, most, iteration->entry) ||
        !(guard.isEmpty() || prover.provesAtMost(after, most, guard)))
      return false;
    algebra.addAxiom(carried, algebra.subtract(most, before));
    return true;
  };

  int64_t ofFirst = prover.getUpperBound(first, iteration->entry);
  auto adoptNumber = [&](Guard guard) {
    int64_t most = std::max(ofFirst, prover.getUpperBound(after, guard));
    return std::abs(most) < INT32_MAX / 2 && adopt(most);
  };
  if (adoptNumber(iteration->next))
    return;
  // What one step from the start can reach may be all that any can.
  if (Guard early = goesOnFrom(first); !early.isEmpty()) {
    if (adoptNumber(early))
      return;
    Limits limits;
    std::optional<Expr> bound = prover.findHostBound(after, early, limits);
    if (bound && adopt(*bound))
      return;
    if (std::optional<Expr> start =
            prover.findHostBound(first, iteration->entry, limits);
        bound && start && adopt(algebra.maximum(*start, *bound)))
      return;
  }
  SmallVector<Expr> tested = getConditions(iteration->next.facts);
  tested.push_back(next);
  SmallVector<Expr> thresholds =
      findThresholds(algebra, tested, carried, *iteration);
  for (Expr threshold : ArrayRef(thresholds).take_front(budget::thresholds))
    if (adopt(algebra.multiply(threshold, sign)))
      return;
}

/// A count that rises by so much at most in each iteration, as that of a list
/// does, is bounded by the number of iterations.
void Interpreter::boundByTurns(const Symbol &carried, Expr next) {
  Limits limits;
  std::optional<Expr> step = trace.prover.findHostBound(
      algebra.subtract(next, carried.expr), iteration->next, limits);
  if (!step || !limits.excesses.empty() ||
      step->getTypical() > policy::widestUsefulRange)
    return;
  Expr most = algebra.add(carried.operands[1],
                          algebra.multiply(*step, iteration->counter));
  algebra.addAxiom(carried, algebra.subtract(most, carried.expr));
}

/// A position may rise by no more than a length falls, as in a binary search.
/// Their sum then never rises.
void Interpreter::boundByRest(const Symbol &carried, Expr next) {
  for (auto [length, nextLength] : iteration->carried) {
    const Symbol &rest = *length.getSymbol();
    Expr end = algebra.add(carried.expr, length);
    if (rest.datum != Symbol::FallingToZero ||
        !trace.prover.provesAtMost(algebra.add(next, nextLength), end,
                                   iteration->next))
      continue;
    for (const Symbol *symbol : {&carried, &rest})
      algebra.addAxiom(
          *symbol,
          algebra.subtract(algebra.add(carried.operands[1], rest.operands[1]),
                           end));
  }
}

void Interpreter::addInvariants(const Summarized &loop, const Edge &start,
                                const Edge &next) {
  boundCounter(loop.loop);
  for (const LoopSurvey::Part &part : loop.survey.parts) {
    size_t index = program[part.node].datum;
    const Guess &guess = loop.guesses[index];
    if (!survey.slice.getCore()[part.node] || !survey.data.isIndex(part.node) ||
        guess.isLinear)
      continue;
    const Symbol &carried = *start.values[index].getSymbol();
    if (guess.trend != Symbol::Free && guess.trend < Symbol::Falling)
      boundCarried(carried, next.values[index], 1);
    if (guess.trend == Symbol::Falling || guess.trend == Symbol::Replaced)
      boundCarried(carried, next.values[index], -1);
    if (guess.trend == Symbol::Rising && carried.axioms.empty())
      boundByRest(carried, next.values[index]);
    if (guess.trend == Symbol::Rising && carried.axioms.empty())
      boundByTurns(carried, next.values[index]);
  }
}

Expr Interpreter::escape(const Symbol &symbol, const Iteration &summary) {
  Expr escaped = algebra.getSymbol(
      Kind::Escaped, 0, symbol.expr, symbol.range,
      {summary.isUneven ? Level::Lane : Level::Workgroup}, symbol.typical);
  if (!escaped.getSymbol()->axioms.empty())
    return escaped;
  const Symbol &counter = *summary.counter.getSymbol();
  for (Expr axiom : trace.prover.getAxioms(symbol)) {
    auto [factor, others] = algebra.factorOut(axiom, symbol);
    auto [step, rest] = algebra.factorOut(others, counter);
    if (!factor.isConstant() || !isInvariant(step, summary) ||
        !isInvariant(rest, summary))
      continue;
    if (step != 0)
      rest =
          algebra.add(rest, algebra.multiply(step, escape(counter, summary)));
    algebra.addAxiom(*escaped.getSymbol(),
                     algebra.add(algebra.multiply(escaped, factor), rest));
  }
  return escaped;
}

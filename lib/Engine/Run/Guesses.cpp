//===- Guesses.cpp - How the variables of a loop change -------------------===//
//
// A summary needs a guess at each variable's value in an arbitrary iteration.
// The guess is weakened until the loop's body bears it out.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Interpreter.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

void Interpreter::makeGuesses(Summarized &loop, const Edge &first) {
  loop.guesses = lastGuesses.lookup(loop.loop);
  bool isNew = loop.guesses.empty();
  loop.guesses.resize(first.values.size());
  for (const LoopSurvey::Part &part : loop.survey.parts) {
    size_t index = program[part.node].datum;
    Guess &guess = loop.guesses[index];
    guess.isUniform &= first.values[index].isUniform();
    Opcode next = program[part.next].opcode;
    // A counter may come through a merge, as it does after `continue`.
    guess.isLinear &= !loop.steps.empty() &&
                      (part.step != noNode || loop.steps[index] == 0 ||
                       ((next == Opcode::Part || next == Opcode::None) &&
                        !loop.steps[index].dependsOn(~(FromHost | FromRange))));
    if (isNew && program[part.node].width >= 32 && next != Opcode::Opaque)
      guess.trend =
          llvm::is_contained(
              {Opcode::ShrU, Opcode::ShrS, Opcode::DivU, Opcode::DivS}, next)
              ? Symbol::FallingToZero
              : Symbol::Rising;
    Expr value = first.values[index];
    guess.startsNotNegative =
        algebra.getRange(value, first.guard.mask).low >= 0 ||
        (survey.data.isIndex(part.node) && !guess.isLinear &&
         trace.prover.provesAtMost(0, value, first.guard));
    if (!policy::isMeantToFit(value, 32, /*isSigned=*/true) ||
        ((guess.trend == Symbol::FallingToZero ||
          guess.trend == Symbol::NotNegative) &&
         !guess.startsNotNegative))
      guess.trend = Symbol::Free;
  }
}

/// Whether every lane's `value` depends on `symbol`.
static bool alwaysDependsOn(Expr value, const Symbol &symbol) {
  bool depends = false;
  walkSymbols(value, [&](const Symbol &inner) {
    depends |= &inner == &symbol;
    return inner.id > symbol.id &&
           llvm::is_contained({Kind::Opaque, Kind::Bits, Kind::Wrapped},
                              inner.kind);
  });
  return depends;
}

/// Whether `next` is either `carried` itself, or a number that is not computed
/// from it, on each side of its choices.
static bool keepsOrReplaces(Expr next, const Symbol &carried) {
  bool isComputed = false;
  SmallVector<Expr> pending = {next};
  llvm::SmallPtrSet<const Symbol *, 8> seen;
  while (!pending.empty() && !isComputed) {
    Expr side = pending.pop_back_val();
    if (const Symbol *choice = side.getSymbol();
        choice && choice->kind == Kind::Choice) {
      if (seen.insert(choice).second)
        llvm::append_range(pending, choice->operands.drop_front());
    } else if (side != carried.expr) {
      walkSymbols(side, [&](const Symbol &symbol) {
        isComputed |= &symbol == &carried;
        return symbol.id > carried.id && symbol.isFunction();
      });
    }
  }
  return !isComputed;
}

bool Interpreter::followsTrend(Symbol::Trend trend, Expr before, Expr after,
                               Guard guard) {
  auto isAtMost = [&](Expr lesser, Expr greater) {
    return trace.prover.provesAtMost(lesser, greater, guard);
  };
  if (trend != Symbol::FallingToZero &&
      !policy::isMeantToFit(after, 32, /*isSigned=*/true))
    return false;
  if (trend == Symbol::Replaced)
    return before.getSymbol() && keepsOrReplaces(after, *before.getSymbol());
  if (trend == Symbol::Rising)
    return isAtMost(before, after);
  return (trend == Symbol::Falling || isAtMost(0, after)) &&
         (trend == Symbol::NotNegative || isAtMost(after, before));
}

/// Weakens each guess that the step from `start` to `next` does not bear out.
bool Interpreter::checkGuesses(Summarized &loop, const Edge &start,
                               const Edge &next) {
  bool holds = true;
  for (const LoopSurvey::Part &part : loop.survey.parts) {
    size_t index = program[part.node].datum;
    if (!isNeeded(part.node))
      continue;
    Guess &guess = loop.guesses[index];
    Expr before = start.values[index], after = next.values[index];
    if (guess.isLinear) {
      Expr error =
          algebra.subtract(after, algebra.add(before, loop.steps[index]));
      if (algebra.getRange(error, next.guard.mask) == Range{0, 0})
        continue;
      holds = guess.isLinear = false;
    }
    if (guess.isUniform && !after.isUniform())
      holds = guess.isUniform = false;
    // Each trend is tried once at most, and only an index is worth them all.
    static constexpr Symbol::Trend order[] = {
        Symbol::Rising,      Symbol::FallingToZero, Symbol::Falling,
        Symbol::NotNegative, Symbol::Replaced,      Symbol::Free};
    for (const Symbol::Trend *trend = llvm::find(order, guess.trend);
         *trend != Symbol::Free;) {
      bool needsSign =
          *trend == Symbol::FallingToZero || *trend == Symbol::NotNegative;
      if ((!needsSign || guess.startsNotNegative) &&
          followsTrend(*trend, before, after, next.guard))
        break;
      trend = survey.data.isIndex(part.node) ? trend + 1 : std::end(order) - 1;
      guess.trend = *trend;
      holds = false;
    }
    if (const Symbol *carried = before.getSymbol();
        carried && carried->kind == Kind::Carried)
      carried->accumulates = alwaysDependsOn(after, *carried);
  }
  return holds;
}

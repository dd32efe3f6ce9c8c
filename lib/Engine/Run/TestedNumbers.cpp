//===- TestedNumbers.cpp - Data that a test has bounded -------------------===//
//
// Any sum of data may wrap, so a test of `cell + 1` speaks of the wrapped sum.
// An index that is then computed from `cell` has the same bits if it is
// computed from that sum less one, and only in that form does the test bound
// it.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Interpreter.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

static bool isLarge(const Symbol &symbol) {
  return symbol.typical > policy::largestStride;
}

/// The symbols that one of `rooms` bounds from above, newest test first.
static SmallVector<const Symbol *> findCapped(ArrayRef<Expr> rooms) {
  SmallVector<const Symbol *> capped;
  for (Expr room : rooms)
    for (const auto &[symbol, factor] : room.getTerms())
      if (factor.getHigh() < 0 &&
          (room.getTerms().size() > 1 || room.rest.getLow() >= 0))
        capped.push_back(symbol);
  return capped;
}

/// The newest term of `sum` that is to be solved for, or null.
static const Term *findUnknown(Expr sum, bool takesAny) {
  for (const Term &term : llvm::reverse(sum.getTerms()))
    if (takesAny
            ? term.factor.isUniform() && !term.symbol->expr.isOfHost()
            : (term.factor == 1 || term.factor == -1) &&
                  isLarge(*term.symbol) && term.symbol->kind != Kind::Product)
      return &term;
  return nullptr;
}

/// How many times `value` holds `term`, which may be a product.
static Expr countTerm(Algebra &algebra, Expr value, const Term &term) {
  for (Expr factor : term.symbol->getFactors())
    value = algebra.factorOut(value, *factor.getSymbol()).first;
  return algebra.multiply(
      algebra.factorOut(value, std::abs(term.factor.offset)).first,
      term.factor.offset < 0 ? -1 : 1);
}

Expr Trace::respell(Expr value, unsigned width, Guard guard, bool takesAny) {
  if (!guard.facts || !guard.facts->traits.wraps || policy::isHash(value) ||
      !(takesAny || value.getTypical() > policy::largestStride))
    return value;
  SmallVector<const Symbol *> capped =
      findCapped(prover.getInequalities(guard.facts));
  // For each unknown, the differences `wrapped(sum) - sum` that hold it. Adding
  // one of those to `value` leaves its low `width` bits as they are.
  llvm::SmallMapVector<const Symbol *, SmallVector<std::pair<Term, Expr>, 2>, 4>
      zeros;
  for (const Symbol *wrapped : capped) {
    if (wrapped->kind != Kind::Wrapped || std::abs(wrapped->datum) < width)
      continue;
    Expr sum = guards.refine(guard, wrapped->operands.front());
    if (const Term *unknown = findUnknown(sum, takesAny))
      zeros[unknown->symbol].emplace_back(*unknown,
                                          algebra.subtract(wrapped->expr, sum));
  }
  auto getLength = [](Expr sum) {
    return sum.getTerms().size() + (sum.rest != 0);
  };
  // A sum of too many terms becomes one symbol, of which nothing is known.
  auto isOpaque = [](Expr sum) {
    return sum.getSymbol() && sum.getSymbol()->kind == Kind::Opaque;
  };
  for (const auto &[unknown, ways] : zeros) {
    std::optional<Expr> best;
    if (!takesAny && llvm::is_contained(capped, unknown))
      best = value;
    for (const auto &[term, zero] : ways)
      if (Expr spelled = algebra.add(
              value, algebra.multiply(countTerm(algebra, value, term), zero));
          !isOpaque(spelled) &&
          (!best || getLength(spelled) < getLength(*best)))
        best = spelled;
    value = best.value_or(value);
  }
  return value;
}

bool Interpreter::isMeantToFit(Expr value, unsigned width, bool isSigned,
                               Guard guard) {
  if (policy::isMeantToFit(value, width, isSigned))
    return true;
  if (width < 32 || !guard.facts ||
      value.getMagnitude() > policy::largestStride)
    return false;
  SmallVector<const Symbol *> capped =
      findCapped(trace.prover.getInequalities(guard.facts));
  auto isSmall = [&](Expr factor) {
    return !isLarge(*factor.getSymbol()) ||
           llvm::is_contained(capped, factor.getSymbol());
  };
  return llvm::any_of(llvm::make_pointee_range(capped), isLarge) &&
         llvm::all_of(value.getTerms(), [&](const Term &term) {
           return llvm::all_of(term.symbol->getFactors(), isSmall);
         });
}

/// Whether `value` is a choice of which some side is a negative constant.
static bool mayBeMark(Expr value, unsigned depth = 0) {
  const Symbol *choice = value.getSymbol();
  return choice && choice->kind == Kind::Choice && depth != budget::markDepth &&
         llvm::any_of(choice->operands.drop_front(), [&](Expr side) {
           return side.isConstant() ? side.rest.offset < 0
                                    : mayBeMark(side, depth + 1);
         });
}

/// A search that finds nothing may return a mark such as -1. This compares each
/// side of such a choice, so that a test for the mark tells which side is
/// taken.
Expr Interpreter::compare(const Node &node, Expr left, Expr right,
                          Guard guard) {
  if (bool isLeft = right.isConstant();
      mayBeMark(isLeft ? left : right) && (isLeft || left.isConstant())) {
    ArrayRef<Expr> choice = (isLeft ? left : right).getSymbol()->operands;
    auto compareSide = [&](Expr condition, Expr side) -> Expr {
      Guard inner = trace.guards.assume(guard, condition);
      return inner.isEmpty() ? 0
                             : compare(node, isLeft ? side : left,
                                       isLeft ? right : side, inner);
    };
    Expr ifTrue = compareSide(choice[0], choice[1]);
    return algebra.choose(choice[0], ifTrue,
                          compareSide(algebra.negate(choice[0]), choice[2]));
  }
  if (node.opcode == Opcode::Equal)
    return compareEqual(node, left, right, guard);
  if (node.opcode == Opcode::LessU)
    return compareUnsigned(node, left, right, guard);
  left = readOperand(node.operands[0], left, /*isSigned=*/true, guard);
  return algebra.less(
      left, readOperand(node.operands[1], right, /*isSigned=*/true, guard));
}

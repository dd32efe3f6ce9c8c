//===- OverlapOfData.cpp - Digits that come from memory -------------------===//

#include "Engine/Policy.h"
#include "Overlap.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether the digits so far make `left` in the left invocation equal to
/// `right` in the right one.
bool Overlap::followsFromEquations(Expr left, Expr right) {
  cancelSharedTerms(algebra, left, right, shared);
  if (!left.sum)
    return left.isConstant() && left == right;
  return llvm::any_of(equations, [&](std::pair<Expr, Expr> known) {
    auto getLead = [&](Expr value, Expr digit) {
      return algebra.subtract(algebra.multiply(value, known.first.getStep()),
                              algebra.multiply(digit, left.getStep()));
    };
    Expr lead = getLead(left, known.first);
    return known.first.sum && lead.isConstant() &&
           lead == getLead(right, known.second);
  });
}

bool Overlap::impliesEqual(Expr left, Expr right) {
  SmallVector<std::pair<Expr, Expr>> pending = {{left, right}};
  llvm::DenseSet<std::pair<const Symbol *, const Symbol *>> seen;
  auto mayDiffer = [&](Lanes one, Lanes other) {
    return one.isUniform() && other.isUniform()
               ? one != other
               : findPair([&](unsigned first, unsigned second) {
                   return one[first] != other[second];
                 });
  };
  while (!pending.empty()) {
    auto [one, other] = pending.pop_back_val();
    // What is equal in the two can be taken from both.
    for (auto [digit, twin] : equations) {
      if (!digit.sum || !digit.getTerms().back().factor.isUniform())
        continue;
      const Term &last = digit.getTerms().back();
      Expr held = algebra.factorOut(one, *last.symbol).first;
      if (!held.isConstant() || held.rest.offset % last.factor.offset != 0)
        continue;
      int64_t times = held.rest.offset / last.factor.offset;
      one = algebra.subtract(one, algebra.multiply(digit, times));
      other = algebra.subtract(other, algebra.multiply(twin, times));
    }
    cancelSharedTerms(algebra, one, other, shared);
    if (one.getTerms().size() != other.getTerms().size() ||
        mayDiffer(one.rest, other.rest))
      return false;
    for (auto [first, second] : llvm::zip(one.getTerms(), other.getTerms())) {
      const Symbol &own = *first.symbol, &twin = *second.symbol;
      if (mayDiffer(first.factor, second.factor))
        return false;
      if (!seen.insert({&own, &twin}).second)
        continue;
      if (own.kind != twin.kind || own.datum != twin.datum ||
          own.operands.size() != twin.operands.size() ||
          !(own.isFunction() || own.isSharedLoad) ||
          (shared == Level::Dispatch && own.kind == Symbol::Kind::Load &&
           !isResource(trace.program.objects[own.datum].space)))
        return false;
      for (auto [input, same] : llvm::zip(own.operands, twin.operands))
        pending.emplace_back(input, same);
    }
  }
  return true;
}

/// Two places within the runs that one counter has handed out are equal only if
/// one sum drew both.
bool Overlap::equateTickets(Side left, Side right) {
  auto findTicket = [&](Side side) -> const Term * {
    for (const Term &term : side.value.getTerms())
      if (auto ticket = trace.tickets.find(term.symbol);
          term.factor.isUniform() && term.factor.offset > 0 &&
          ticket != trace.tickets.end() &&
          (shared != Level::Dispatch ||
           isResource(trace.getObject(*ticket->second.draw).space)))
        return &term;
    return nullptr;
  };
  const Term *one = findTicket(left), *other = findTicket(right);
  if (!one || !other || one->factor != other->factor)
    return false;
  const Ticket &ticket = trace.tickets.at(one->symbol);
  const Event &draw = *ticket.draw;
  const Event &otherDraw = *trace.tickets.at(other->symbol).draw;
  bool mayWrap = algebra.getRange(ticket.excess).high > 0;
  if (&trace.getObject(draw) != &trace.getObject(otherDraw) ||
      !followsFromEquations(draw.value, otherDraw.value) ||
      (mayWrap && (!mayLimit || ticket.excess.isConcrete())))
    return false;

  int64_t start = std::min(left.value.rest.getLow(), right.value.rest.getLow());
  auto isInRun = [&](Side side, const Term &term, const Event &event) {
    Expr place =
        algebra.factorOut(side.value, *term.symbol).second.plus(-start);
    Expr length =
        algebra.multiply(trace.tickets.at(term.symbol).amount, term.factor);
    return algebra.factorOut(side.value, *term.symbol).first == term.factor &&
           trace.prover.provesAtMost(0, place, event.guard) &&
           trace.prover.provesAtMost(place.plus(side.slack + 1), length,
                                     event.guard);
  };
  if (!isInRun(left, *one, leftEvent) || !isInRun(right, *other, rightEvent))
    return false;
  if (mayWrap)
    limits.push_back({&leftEvent, {{ticket.excess}}});
  areApart = &draw != &otherDraw;
  llvm::fill(groupDigits, Digit());
  // A ticket that a workgroup shares does not tell its invocations apart.
  if (!ticket.isOfWorkgroup && !trace.tickets.at(other->symbol).isOfWorkgroup) {
    Lanes ids = algebra.lanes.generate([](unsigned lane) { return lane; });
    digits.push_back({ids, ids});
  }
  return true;
}

/// If the numbers in a buffer all differ, equal numbers were read at one place.
bool Overlap::equateDistinctData(Side left, Side right, unsigned depth) {
  auto getLoad = [](Side side) {
    const Symbol *load = Expr(side.value.sum, 0).getSymbol();
    return load && load->distinct && side.slack == 0 ? load : nullptr;
  };
  const Symbol *one = getLoad(left), *other = getLoad(right);
  if (!mayLimit || !one || !other || one->distinct != other->distinct ||
      left.value.rest != right.value.rest || !left.value.rest.isUniform() ||
      policy::isFilteredByData(leftEvent, *one) ||
      policy::updatesThroughIndex(trace, leftEvent, rightEvent))
    return false;
  limits.push_back({&leftEvent, {{algebra.negate(one->distinct->expr)}}});
  equate({one->operands.front()}, {other->operands.front()}, depth);
  return true;
}

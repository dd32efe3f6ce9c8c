//===- Separation.cpp - All the accesses to one object at once ------------===//

#include "Separation.h"
#include "Overlap.h"
#include "Strides.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Scope;

/// The first of `accesses`, in all lanes and under the tests that all share.
static Event getCommonAccess(ArrayRef<const Event *> accesses) {
  Event all = *accesses.front();
  for (const Event *access : accesses)
    all.guard = {1, getCommonFacts(all.guard.facts, access->guard.facts)};
  return all;
}

std::optional<Separation>
engine::separateGroups(Trace &trace, ArrayRef<const Event *> accesses) {
  SmallVector<Term> terms;
  for (const Term &term : accesses.front()->value.getTerms())
    if (term.factor.isUniform() &&
        !term.symbol->expr.dependsOn(~(FromGroup | FromHost | FromRange)))
      terms.push_back(term);
  Expr base = trace.algebra.makeSum(terms, 0);
  Range hull = {unbounded, -unbounded};
  for (const Event *access : accesses) {
    auto [first, bytes] = getStretch(trace, *access);
    Expr offset = trace.algebra.subtract(first, base);
    if (offset.dependsOn(~FromCounter))
      return std::nullopt;
    hull = {
        std::min(hull.low, trace.prover.getLowerBound(offset, access->guard)),
        std::max(hull.high,
                 addBounds(trace.prover.getUpperBound(offset, access->guard),
                           bytes))};
  }
  if (!isBounded(hull.low) || !isBounded(hull.high))
    return std::nullopt;
  Event all = getCommonAccess(accesses);
  Stretch stretch = {base.plus(hull.low), hull.high - hull.low};
  return Separation{all,
                    Overlap(trace, all, stretch, all, stretch, Level::Dispatch)
                        .getOpenAxes()};
}

std::optional<Separation>
engine::separateTiles(Trace &trace, ArrayRef<const Event *> accesses) {
  auto isPlain = [&](const Event *event) {
    const Access &access = trace.getAccess(*event);
    return access.madeBy <= Scope::Subgroup && !access.isAsynchronous() &&
           !access.usesAsyncProxy;
  };
  if (!trace.isWholeWorkgroup() || !llvm::all_of(accesses, isPlain))
    return std::nullopt;
  std::optional<Grid> grid = Grid::find(trace, accesses);
  auto tile = grid ? grid->getTile(trace, accesses) : std::nullopt;
  if (!grid || !grid->keepsActorsApart(trace, accesses))
    return std::nullopt;
  Event all = getCommonAccess(accesses);
  return Separation{
      all,
      Overlap(trace, all, tile.value_or(SmallVector<Expr, 4>())).getOpenAxes(),
      std::move(grid->limits)};
}

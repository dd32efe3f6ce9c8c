//===- Tickets.cpp - The numbers that an atomic counter hands out ---------===//

#include "Tickets.h"
#include "Engine/Budgets.h"
#include "Engine/Run/Footprints.h"
#include "Engine/Time/Flight.h"
#include "Ordering.h"
#include "Overlap.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// How many global ids along `axis` run under `guard`, at most.
static Expr countAlong(Trace &trace, unsigned axis, Guard guard) {
  Algebra &algebra = trace.algebra;
  int64_t size = (*trace.dispatch.workgroupSize)[axis];
  Expr id = algebra.add(algebra.multiply(trace.getGroup(axis), size),
                        trace.getLocalId(axis));
  for (Expr room : trace.prover.getInequalities(guard.facts))
    if (Expr last = algebra.add(room, id);
        id != 0 && Prover::isSettledByHost(last))
      return algebra.maximum(last.plus(1), 0);
  return algebra.multiply(trace.getGroupCount(axis), size);
}

std::optional<Expr> engine::findMost(Trace &trace, Expr value,
                                     const Event &event) {
  if (int64_t most = trace.prover.getUpperBound(value, event.guard);
      most < INT32_MAX / 2)
    return std::max<int64_t>(most, 0);
  Limits limits;
  std::optional<Expr> most =
      trace.prover.findHostBound(value, event.guard, limits);
  if (!most || !limits.excesses.empty())
    return std::nullopt;
  return trace.algebra.maximum(*most, 0);
}

std::optional<Expr> engine::findTotal(Trace &trace, const Event &sum) {
  Algebra &algebra = trace.algebra;
  Expr amount = trace.getStored(sum, 0);
  std::optional<Expr> total = findMost(trace, amount, sum);
  if (!total || !trace.prover.provesAtMost(0, amount, sum.guard))
    return std::nullopt;
  for (const Iteration *loop = sum.iteration; loop; loop = loop->outer) {
    std::optional<Expr> last = findMost(trace, loop->counter, sum);
    if (!last)
      return std::nullopt;
    total = algebra.multiply(*total, last->plus(1));
  }
  bool isOfGroup = trace.getObject(sum).space == Space::Workgroup;
  bool countsLanes = isOfGroup || sum.guard.mask != 1;
  if (countsLanes)
    total = algebra.multiply(
        *total,
        llvm::count_if(llvm::seq(algebra.lanes.size()),
                       [&](unsigned at) { return sum.guard.mask[at]; }));
  for (unsigned axis = 0; axis != 3 && !isOfGroup; ++axis)
    total = algebra.multiply(*total, countsLanes
                                         ? trace.getGroupCount(axis)
                                         : countAlong(trace, axis, sum.guard));
  return total;
}

/// Whether the ranges of two addresses let the accesses share a byte.
static bool rangesOverlap(Trace &trace, const Event &left, const Event &right) {
  auto isBelow = [&](const Event &lower, const Event &upper) {
    const Access &access = trace.getAccess(lower);
    return addBounds(trace.algebra.getRange(lower.value, lower.guard.mask).high,
                     int64_t(access.parts) * access.partBytes) <=
           trace.algebra.getRange(upper.value, upper.guard.mask).low;
  };
  return !isBelow(left, right) && !isBelow(right, left);
}

/// The most that the counter of `draw` holds before any sum, where `stores` set
/// it. A buffer's is what the host left there.
static std::optional<Expr> findStart(Trace &trace, const Event &draw,
                                     ArrayRef<const Event *> stores) {
  const Access &access = trace.getAccess(draw);
  if (trace.getObject(draw).space != Space::Workgroup)
    return trace.getTerm(Formula::Kind::Highest, access.object, access.member);
  int64_t most = 0;
  for (const Event *store : stores) {
    const Access &form = trace.getAccess(*store);
    for (size_t part = 0; part != form.parts; ++part) {
      Range range = trace.algebra.getRange(trace.getStored(*store, part));
      if (form.partBytes != access.partBytes || range.low < 0)
        return std::nullopt;
      most = std::max(most, range.high);
    }
  }
  return isBounded(most) ? std::optional<Expr>(most) : std::nullopt;
}

void engine::addTicket(Trace &trace, const Event &draw,
                       ArrayRef<const Event *> writes) {
  Algebra &algebra = trace.algebra;
  Space space = trace.getObject(draw).space;
  SmallVector<const Event *> sums, stores;
  Expr total = 0;
  for (const Event *write : writes) {
    const Access &access = trace.getAccess(*write);
    if (!mayShareBytes(trace.program, draw.node, write->node) ||
        !rangesOverlap(trace, draw, *write) ||
        excludeEachOther(trace, draw, *write, Level::Dispatch))
      continue;
    if (space == Space::Workgroup && !access.reads()) {
      stores.push_back(write);
      continue;
    }
    if (!drawsTicket(access) || access.partBytes != 4)
      return;
    sums.push_back(write);
    if (write->isEcho())
      continue;
    std::optional<Expr> more = findTotal(trace, *write);
    if (!more)
      return;
    total = algebra.add(total, *more);
  }
  if (!Prover::isSettledByHost(total))
    return;

  trace.sharedReads.set(draw.node);
  trace.trustedContents.insert(trace.getAccess(draw).object);
  const Symbol &ticket = *draw.results.front().getSymbol();
  Expr amount = trace.getStored(draw, 0);
  if (std::optional<Expr> start = findStart(trace, draw, stores);
      start && trace.survey.data.isInAddress(draw.node + 1)) {
    trace.repeatedReads.set(draw.node);
    algebra.addAxiom(ticket,
                     algebra.subtract(algebra.add(*start, total),
                                      algebra.add(ticket.expr, amount)));
  }
  // A store that may come late starts the numbers anew.
  if (stores.empty() ||
      stores.back() < Ordering(trace, space)
                          .getHorizon(*sums.front(), /*areCoherent=*/true))
    trace.tickets[&ticket] = {&draw, amount, total.plus(-(int64_t(1) << 32))};
}

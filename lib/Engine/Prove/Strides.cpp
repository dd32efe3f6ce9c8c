//===- Strides.cpp - Addresses that are places in a tensor ----------------===//

#include "Strides.h"
#include "Engine/Policy.h"
#include "Overlap.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Axis = Grid::Axis;

/// The axes of `addresses` from the innermost on. There are none if they also
/// differ by a number that lies along no axis.
static SmallVector<Axis, 4> findAxes(Trace &trace,
                                     SmallVector<Expr> addresses) {
  Algebra &algebra = trace.algebra;
  SmallVector<Axis, 4> axes;
  auto find = [&](Expr stride) {
    return llvm::find_if(
        axes, [&](const Axis &axis) { return axis.stride == stride; });
  };
  auto add = [&](Expr stride) {
    return &axes.emplace_back(
        Axis{stride, SmallVector<Expr, 2>(addresses.size(), 0)});
  };
  add(1);
  for (auto [index, address] : llvm::enumerate(addresses)) {
    Strided split = trace.prover.splitByStrides(address);
    address = split.base;
    for (auto [stride, position] : split.coordinates) {
      Axis *axis = find(stride);
      (axis == axes.end() ? add(stride) : axis)->positions[index] = position;
    }
  }

  // The offset that all share is of no account.
  SmallVector<Term> offset(addresses.front().getTerms());
  llvm::erase_if(offset, [&](const Term &term) {
    return find(term.symbol->expr) != axes.end();
  });
  Expr shared = algebra.makeSum(offset, 0);
  for (auto [index, address] : llvm::enumerate(addresses)) {
    Expr base = algebra.subtract(address, shared);
    Expr &inner = axes.front().positions[index];
    inner = algebra.add(inner, base.rest);
    for (const auto &[symbol, factor] : base.getTerms()) {
      Axis *axis = find(symbol->expr);
      if (axis == axes.end())
        return {};
      axis->positions[index] = algebra.add(axis->positions[index], factor);
    }
  }
  llvm::sort(axes, [](const Axis &left, const Axis &right) {
    return policy::getStrideRank(left.stride) <
           policy::getStrideRank(right.stride);
  });
  return axes;
}

/// A number in the host's values by which no two positions along `axis` differ
/// more. Each access reaches past its position by its slack.
static std::optional<Expr> findSpan(Trace &trace, const Axis &axis,
                                    ArrayRef<Guard> guards,
                                    ArrayRef<int64_t> slacks, Limits &limits) {
  Algebra &algebra = trace.algebra;
  Expr span = 0;
  for (int64_t sign : {1, -1}) {
    // Of the bounds that differ only by a constant, the largest is enough.
    llvm::SmallMapVector<const Sum *, int64_t, 2> bounds;
    for (auto [position, guard, slack] :
         llvm::zip_equal(axis.positions, guards, slacks)) {
      std::optional<Expr> bound = trace.prover.findHostBound(
          algebra.multiply(position, sign), guard, limits);
      if (!bound)
        return std::nullopt;
      int64_t &most = bounds.try_emplace(bound->sum, -unbounded).first->second;
      most = std::max(most, bound->rest.offset + (sign > 0 ? slack : 0));
    }
    Expr most = {bounds.front().first, bounds.front().second};
    for (auto [sum, rest] : llvm::drop_begin(bounds))
      most = algebra.maximum(most, {sum, rest});
    span = algebra.add(span, most);
  }
  return span;
}

/// Two positions along `axis` that differ do so by a multiple of this.
static int64_t getStep(const Axis &axis) {
  int64_t step = 0, first = axis.positions.front().rest.offset;
  for (Expr position : axis.positions)
    step = std::gcd(std::gcd(step, position.getStep()),
                    position.rest.offset - first);
  return step;
}

std::optional<Grid> Grid::find(Trace &trace, ArrayRef<const Event *> accesses) {
  Algebra &algebra = trace.algebra;
  Prover &prover = trace.prover;
  Grid grid;
  SmallVector<Expr> addresses;
  SmallVector<int64_t> slacks;
  for (const Event *access : accesses) {
    Stretch stretch = getStretch(trace, *access);
    addresses.push_back(stretch.first);
    slacks.push_back(stretch.bytes - 1);
    grid.bytes = std::max(grid.bytes, stretch.bytes);
  }
  grid.axes = findAxes(trace, addresses);
  if (grid.axes.size() < 2)
    return std::nullopt;

  // A test of the first of several elements leaves room for whole steps only.
  Guard common = {1, accesses.front()->guard.facts};
  for (const Event *access : accesses)
    common.facts = getCommonFacts(common.facts, access->guard.facts);
  Guard rounded =
      llvm::all_equal(addresses) ? common : prover.roundToSteps(common);
  SmallVector<Guard> guards;
  for (const Event *access : accesses) {
    Guard guard = access->guard;
    for (Expr steps : getConditions(rounded.facts, common.facts))
      guard = trace.guards.assume(guard, steps);
    guards.push_back(guard.isEmpty() ? access->guard : guard);
  }

  // The bytes by which the axes so far may set two addresses apart.
  Expr reach = 0;
  SmallVector<Expr> signedValues;
  for (auto [inner, outer] :
       llvm::zip(grid.axes, llvm::drop_begin(grid.axes))) {
    std::optional<Expr> span =
        findSpan(trace, inner, guards, slacks, grid.limits);
    llvm::fill(slacks, 0);
    if (!span || !prover.isPositiveForSizes(inner.stride, 1, signedValues))
      return std::nullopt;
    reach = algebra.add(reach, algebra.multiply(inner.stride, *span));
    Expr excess = algebra.subtract(
        reach.plus(1), algebra.multiply(outer.stride, getStep(outer)));
    if (prover.provesAtMost(excess, 0, {}))
      continue;
    if (!Prover::isSettledByHost(excess) ||
        !policy::isPlausibleForStride(algebra, excess, outer.stride))
      return std::nullopt;
    grid.limits.excesses.push_back(excess);
  }
  for (Expr value : signedValues)
    grid.limits.excesses.push_back(algebra.multiply(value, -1));
  if (!policy::isFair(trace, *accesses.front(), grid.limits))
    return std::nullopt;
  return grid;
}

/// The number of which all the symbols along `axis` make multiples, or zero.
static int64_t getPeriod(const Axis &axis) {
  int64_t period = 0;
  for (Expr position : axis.positions)
    period = std::gcd(period, position.sum ? position.sum->divisor : 0);
  return period;
}

/// The range of the numbers that are added to the symbols along `axis`.
static Range getHull(const Axis &axis, ArrayRef<const Event *> accesses) {
  Range hull = {unbounded, -unbounded};
  for (auto [access, position] : llvm::zip_equal(accesses, axis.positions))
    if (!access->isEcho())
      hull = {std::min(hull.low, position.rest.getLow()),
              std::max(hull.high, position.rest.getHigh())};
  return hull;
}

/// Whether two accesses to one place are in one hand: those of one invocation,
/// or those of one subgroup that makes both together or only one of them.
static bool haveOneActor(Trace &trace, const Event &left, unsigned leftLane,
                         const Event &right, unsigned rightLane) {
  bool isLeftJoint = trace.getAccess(left).isCooperative(),
       isRightJoint = trace.getAccess(right).isCooperative();
  if (!isLeftJoint && !isRightJoint)
    return leftLane == rightLane;
  unsigned size = trace.getSubgroupSize();
  return leftLane / size == rightLane / size &&
         !trace.getAccess(left).mayShareStore(trace.getAccess(right)) &&
         (isLeftJoint == isRightJoint ||
          excludeEachOtherInSubgroup(trace, left, right));
}

bool Grid::keepsActorsApart(Trace &trace,
                            ArrayRef<const Event *> accesses) const {
  LaneTable &lanes = trace.algebra.lanes;
  int64_t unit = getStep(axes.front());
  for (const Event *access : accesses)
    unit = std::gcd(unit, getStretch(trace, *access).bytes);
  // A place within one period along each axis becomes one number.
  SmallVector<Lanes> places(accesses.size(), 0);
  int64_t count = 1, row = 0;
  for (const Axis &axis : axes) {
    Range hull = getHull(axis, accesses);
    int64_t period = getPeriod(axis);
    if (period == 0)
      period = hull.high - hull.low + (count == 1 ? bytes : 1);
    if (!isBounded(multiplyBounds(count, period)))
      return false;
    for (auto [place, position] : llvm::zip_equal(places, axis.positions))
      place = lanes.add(
          place,
          lanes.multiply(lanes.modulo(position.rest.plus(-hull.low), period),
                         count));
    count *= period;
    row = row == 0 ? period : row;
  }
  DenseMap<int64_t, SmallVector<std::pair<const Event *, unsigned>, 1>> owners;
  for (auto [access, place] : llvm::zip_equal(accesses, places)) {
    int64_t length = getStretch(trace, *access).bytes;
    unsigned team = trace.getAccess(*access).isCooperative() &&
                            trace.keepsSubgroupsWhole(place) &&
                            trace.keepsSubgroupsWhole(access->guard.mask)
                        ? trace.getSubgroupSize()
                        : 1;
    trace.steps += length / unit * lanes.size() / team / 2;
    for (unsigned lane = 0; lane < lanes.size(); lane += team) {
      for (int64_t lead = 0; access->guard.mask[lane] && lead != length;
           lead += unit) {
        int64_t within = place[lane] % row;
        auto &known = owners[place[lane] - within + (within + lead) % row];
        trace.steps += known.size();
        for (auto [other, otherLane] : known)
          if (!haveOneActor(trace, *other, otherLane, *access, lane))
            return false;
        if (known.empty() || !(known.back().first->guard == access->guard) ||
            known.back().first->node != access->node)
          known.emplace_back(access, lane);
      }
    }
  }
  return true;
}

std::optional<SmallVector<Expr, 4>>
Grid::getTile(Trace &trace, ArrayRef<const Event *> accesses) const {
  SmallVector<Expr, 4> tile;
  for (const Axis &axis : axes) {
    Expr place = {axis.positions.front().sum, 0};
    Range hull = getHull(axis, accesses);
    int64_t end = hull.high + 1;
    for (auto [access, position] : llvm::zip_equal(accesses, axis.positions))
      if (&axis == axes.begin() && !access->isEcho())
        end = std::max(end, position.rest.getHigh() +
                                getStretch(trace, *access).bytes);
    if (place.sum && end - hull.low > place.sum->divisor)
      return std::nullopt;
    for (auto [access, position] : llvm::zip_equal(accesses, axis.positions))
      if (!access->isEcho() && position.sum != place.sum)
        return std::nullopt;
    tile.push_back(place);
  }
  return tile;
}

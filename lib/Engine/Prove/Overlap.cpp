//===- Overlap.cpp - Whether two accesses can meet ------------------------===//

#include "Overlap.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Strides.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

Overlap::Overlap(Trace &trace, const Event &left, const Event &right,
                 Level shared, Asking asking)
    : trace(trace), algebra(trace.algebra), leftEvent(left), rightEvent(right),
      shared(shared), mayLimit(asking != Asking::Nothing),
      isEager(asking == Asking::Eagerly) {
  if (!equatePaths()) {
    Stretch first = getStretch(trace, left), second = getStretch(trace, right);
    Side one = {first.first, first.bytes - 1};
    Side other = {second.first, second.bytes - 1};
    if (asking == Asking::Strides)
      splitByStrides(one, other);
    else if (!mayLimit || !splitByTest(one, other))
      equate(one, other);
  }
  if (asking == Asking::Strides)
    equateLoneRemainders();
  // A test that both passed, such as `id == 0`, is an equation too.
  SmallVector<Expr> others = getConditions(right.guard.facts);
  for (Expr condition : getConditions(left.guard.facts))
    if (const Symbol *test = condition.getSymbol();
        test && test->kind == Kind::IsZero && test->traits.level > shared &&
        llvm::is_contained(others, condition))
      equate({test->operands.front()}, {test->operands.front()});
}

Overlap::Overlap(Trace &trace, const Event &left, Stretch first,
                 const Event &right, Stretch second, Level shared)
    : trace(trace), algebra(trace.algebra), leftEvent(left), rightEvent(right),
      shared(shared) {
  equate({first.first, first.bytes - 1}, {second.first, second.bytes - 1});
}

Overlap::Overlap(Trace &trace, const Event &access, ArrayRef<Expr> tile)
    : trace(trace), algebra(trace.algebra), leftEvent(access),
      rightEvent(access), shared(Level::Dispatch) {
  for (Expr place : tile)
    equate({place}, {place});
}

/// Each index that stays within its extent is a digit, if both accesses see the
/// object as the same nest of arrays.
bool Overlap::equatePaths() {
  const Access &left = trace.getAccess(leftEvent);
  const Access &right = trace.getAccess(rightEvent);
  size_t count = left.indices.size();
  if (trace.getObject(leftEvent).space == Space::Image) {
    // A level or a sample comes first, and is no coordinate.
    for (size_t back = 1; back <= std::min(count, right.indices.size()); ++back)
      if (size_t one = count - back, other = right.indices.size() - back;
          !left.indices[one].isCheckOnly && !right.indices[other].isCheckOnly)
        equate({trace.getIndex(leftEvent, one, Reading::Plain)},
               {trace.getIndex(rightEvent, other, Reading::Plain)});
    return true;
  }
  if ((leftEvent.value.isConcrete() && rightEvent.value.isConcrete()) ||
      count < 2 || count != right.indices.size() || left.vectorBytes != 0 ||
      right.vectorBytes != 0 || left.offsetBytes != right.offsetBytes)
    return false;
  for (size_t position = 0; position != count; ++position) {
    Expr stride = leftEvent.operands[3 * position + 2];
    if (left.indices[position].isCheckOnly ||
        right.indices[position].isCheckOnly ||
        stride != rightEvent.operands[3 * position + 2] ||
        stride.getTraits().level != Level::Dispatch)
      return false;
    if (position == 0)
      continue;
    std::optional<Expr> extent = trace.getExtent(leftEvent, position);
    if (!extent || extent != trace.getExtent(rightEvent, position) ||
        algebra.getRange(algebra.subtract(leftEvent.operands[3 * position - 1],
                                          algebra.multiply(*extent, stride)))
                .low < 0)
      return false;
  }
  Expr last = leftEvent.operands[3 * count - 1];
  for (const Access *access : {&left, &right})
    if (!last.isConstant() ||
        int64_t(access->parts) * access->partBytes >
            access->indices.back().span * last.rest.offset)
      return false;
  for (size_t position = 0; position != count; ++position)
    equate({trace.getIndex(leftEvent, position, Reading::Plain),
            left.indices[position].span - 1},
           {trace.getIndex(rightEvent, position, Reading::Plain),
            right.indices[position].span - 1});
  return true;
}

void Overlap::splitByStrides(Side left, Side right) {
  std::optional<Grid> grid = Grid::find(trace, {&leftEvent, &rightEvent});
  if (!grid)
    return equate(left, right);
  limits.emplace_back(&leftEvent, std::move(grid->limits));
  for (const Grid::Axis &axis : grid->axes)
    equate({axis.positions[0], std::exchange(left.slack, 0)},
           {axis.positions[1], std::exchange(right.slack, 0)});
}

/// An address with `id % rows` and no `id / rows` is meant for one run of rows.
void Overlap::equateLoneRemainders() {
  // The outermost part comes first, since its equation may add the quotient of
  // an inner one.
  for (size_t first = 0, end; first != (end = equalParts.size()); first = end)
    for (size_t next = end; next-- != first;) {
      EqualPart part = equalParts[next];
      Expr dividend = part.left->operands[0], divisor = part.left->operands[1];
      Expr own = dividend, same = dividend;
      cancelSharedTerms(algebra, own, same, shared);
      if (part.left == part.right && part.left->kind == Kind::Remainder &&
          !part.isPaired && divisor.getSymbol() &&
          (own == dividend ||
           (part.leftRest == part.rightRest && part.leftRest.isConstant())) &&
          areDigits({own}, {own}, divisor, /*mayUseLimits=*/true))
        equate({algebra.add(dividend, part.leftRest)},
               {algebra.add(dividend, part.rightRest)});
    }
}

/// Holds the host to one workgroup along an axis that has a rival.
void Overlap::dropRivalAxis(Expr &left, Expr &right) {
  const Symbol *group = policy::findRivalAxis(left, isEager);
  if (!group)
    return;
  limits.push_back({&leftEvent, {{group->operands.front().plus(-1)}}});
  groupDigits[group->datum] = Digit();
  left = algebra.factorOut(left, *group).second;
  right = algebra.factorOut(right, *group).second;
}

/// In `4 * x + y` under `y < channels`, the position `y` is a digit as long as
/// the host passes at most four channels.
bool Overlap::splitByTest(Side left, Side right) {
  for (Expr room : trace.prover.getInequalities(leftEvent.guard.facts)) {
    SmallVector<Term> ids;
    for (const Term &term : room.getTerms())
      if (term.symbol->kind == Kind::Group && term.factor.isUniform())
        ids.push_back({term.symbol, -term.factor.offset});
    if (ids.size() != 1 || ids[0].factor.offset <= 0 ||
        !room.dependsOn(FromHost))
      continue;
    // A test of `x + y * width` says nothing of `x` as a digit.
    if (algebra.factorOut(room, *ids[0].symbol).second.dependsOn(FromGroup))
      continue;
    Expr weight = algebra.factorOut(left.value, *ids[0].symbol).first;
    if (!weight.isConstant() || weight.rest.offset <= 0 ||
        weight.rest.offset % ids[0].factor.offset != 0)
      continue;
    int64_t stride = weight.rest.offset / ids[0].factor.offset;
    Expr low = algebra.multiply(
        algebra.makeSum(ids, algebra.lanes.multiply({room.rest.shape, 0}, -1)),
        stride);
    Expr leftHigh = algebra.subtract(left.value, low);
    Expr rightHigh = algebra.subtract(right.value, low);
    int64_t radix = std::gcd(leftHigh.getDivisor(), rightHigh.getDivisor());
    if (radix <= stride || leftHigh.isConstant() ||
        !areDigits({low, left.slack}, {low, right.slack}, radix,
                   /*mayUseLimits=*/true))
      continue;
    equate({low, left.slack}, {low, right.slack});
    equate({leftHigh}, {rightHigh});
    return true;
  }
  return false;
}

void Overlap::equate(Side left, Side right, unsigned depth) {
  if (areApart)
    return;
  trace.steps += 32;
  cancelSharedTerms(algebra, left.value, right.value, shared);
  if (mayLimit && shared == Level::Dispatch)
    dropRivalAxis(left.value, right.value);
  Range first = algebra.getRange(left.value, leftEvent.guard.mask);
  Range second = algebra.getRange(right.value, rightEvent.guard.mask);
  // One invocation may take a fixed place that the tests keep the others from.
  auto narrow = [&](Range &range, Expr value, Guard guard) {
    range = {trace.prover.getLowerBound(value, guard),
             trace.prover.getUpperBound(value, guard)};
  };
  if (left.value.isConstant() && right.value.dependsOn(FromGroup))
    narrow(second, right.value, rightEvent.guard);
  else if (right.value.isConstant() && left.value.dependsOn(FromGroup))
    narrow(first, left.value, leftEvent.guard);
  areApart = addBounds(first.high, left.slack) < second.low ||
             addBounds(second.high, right.slack) < first.low;
  if (areApart || depth == budget::digits)
    return;
  if (left.value.isConcrete() && right.value.isConcrete()) {
    if (!first.isPoint() || !second.isPoint())
      digits.push_back(
          {left.value.rest, right.value.rest, left.slack, right.slack});
    return;
  }
  if (left.slack == 0 && right.slack == 0)
    equations.emplace_back(left.value, right.value);
  if (equateTickets(left, right) ||
      equateDistinctData(left, right, depth + 1) ||
      equateSymbols(left, right, depth + 1) ||
      splitDividend(left, right, depth + 1) ||
      splitByNumber(left, right, depth + 1) ||
      splitBySymbol(left, right, depth + 1))
    return;

  // One access may lie wholly below the other, as in the halves of a buffer.
  auto isBelow = [&](Side lower, const Event &event, Side upper) {
    Expr floor = {upper.value.sum, upper.value.rest.getLow()};
    SmallVector<Term> terms;
    for (const Term &term : upper.value.getTerms()) {
      if (term.factor.isUniform() && term.symbol->traits.level <= shared)
        terms.push_back(term);
      else if (term.factor.getLow() < 0 || term.symbol->range.low.getLow() < 0)
        return false;
    }
    floor = algebra.makeSum(terms, floor.rest);
    Expr excess = algebra.subtract(lower.value.plus(lower.slack + 1), floor);
    // The host may keep a growing stretch below a fixed place.
    return isNotPositive(excess, event, mayLimit && upper.value.isConstant());
  };
  areApart = left.value != right.value && (isBelow(left, leftEvent, right) ||
                                           isBelow(right, rightEvent, left));
}

/// Handles `symbol + numbers` on both sides.
bool Overlap::equateSymbols(Side left, Side right, unsigned depth) {
  ArrayRef<Term> ones = left.value.getTerms(), others = right.value.getTerms();
  if (ones.size() != 1 || others.size() != 1 ||
      ones[0].factor != others[0].factor ||
      (ones[0].factor != 1 && ones[0].factor != -1) || left.slack != 0 ||
      right.slack != 0)
    return false;
  const Symbol &one = *ones[0].symbol, &other = *others[0].symbol;
  if (one.kind == Kind::Group && &one == &other) {
    groupDigits[one.datum] = {left.value.rest, right.value.rest};
    // In `group + 64 * lane`, the lanes may be a digit of their own.
    return left.value.rest.isUniform() || left.value.rest.shape->divisor == 1;
  }
  if (one.kind != other.kind || one.datum != other.datum)
    return false;
  if (one.kind == Kind::Wrapped && left.value.rest == right.value.rest &&
      left.value.rest.isUniform()) {
    // Equal bits mean equal numbers only if those span too little to wrap.
    Expr first = one.operands[0], second = other.operands[0];
    cancelSharedTerms(algebra, first, second, shared);
    if (getSpread(algebra, first, second) <=
        one.range.high.offset - one.range.low.offset)
      equate({first}, {second}, depth);
    return true;
  }
  if ((one.kind != Kind::Quotient && one.kind != Kind::Remainder) ||
      one.operands[1] != other.operands[1] ||
      one.operands[1].getTraits().level > shared)
    return false;

  // A quotient and its remainder together settle the dividend.
  Expr sign = ones[0].factor;
  EqualPart part = {&one, &other, algebra.multiply(left.value.rest, sign),
                    algebra.multiply(right.value.rest, sign)};
  auto belongTogether = [&](const Symbol *first, const Symbol *second) {
    if (first->kind == Kind::Quotient)
      std::swap(first, second);
    return first->kind == Kind::Remainder && second->kind == Kind::Quotient &&
           (first->operands == second->operands ||
            llvm::is_contained(algebra.getQuotientsOf(*first), second->expr));
  };
  EqualPart *found = llvm::find_if(equalParts, [&](const EqualPart &each) {
    return belongTogether(each.left, &one) &&
           belongTogether(each.right, &other);
  });
  if (found == equalParts.end()) {
    equalParts.push_back(part);
    // In `2 * lane + bit`, the lanes are a digit of their own.
    return left.value == right.value && left.value.rest.isUniform();
  }
  found->isPaired = true;
  EqualPart high = *found;
  if (one.kind == Kind::Quotient)
    std::swap(part, high);
  auto join = [&](const Symbol &remainder, Expr lowRest, Expr highRest) {
    return algebra.add(algebra.add(remainder.operands[0], lowRest),
                       algebra.multiply(highRest, remainder.operands[1]));
  };
  equate({join(*part.left, part.leftRest, high.leftRest)},
         {join(*part.right, part.rightRest, high.rightRest)}, depth);
  return true;
}

/// Whether no number in `value` differs between lanes.
static bool isEven(Expr value) {
  return value.rest.isUniform() &&
         llvm::all_of(value.getTerms(),
                      [](const Term &term) { return term.factor.isUniform(); });
}

bool Overlap::isNotPositive(Expr excess, const Event &event, bool mayUseLimits,
                            const Symbol *stride) {
  if (trace.prover.provesAtMost(excess, 0, event.guard))
    return true;
  bool isEvened = false;
  // The position that both sides share has cancelled, but a test such as
  // `8 * group + lane < width` still bounds the lane.
  for (Expr room : trace.prover.getInequalities(event.guard.facts)) {
    if (!mayUseLimits || !stride || isEven(excess) ||
        excess.dependsOn(FromGroup | FromCounter))
      break;
    if (!room.dependsOn(FromGroup) || room.rest.isUniform())
      continue;
    int64_t step = room.rest.shape->divisor;
    auto getWeight = [&](Lanes numbers) {
      return numbers.shape ? numbers.shape->divisor / step : 0;
    };
    // A digit counts in larger units than the test does.
    Expr scaled = algebra.multiply(
        excess, excess.rest.shape
                    ? step / std::gcd(step, excess.rest.shape->divisor)
                    : 1);
    Expr weight = getWeight(scaled.rest);
    for (const auto &[symbol, factor] : scaled.getTerms())
      if (symbol->range.low.getLow() >= 0)
        weight = algebra.add(weight,
                             algebra.multiply(symbol->expr, getWeight(factor)));
    if (Expr even = algebra.add(scaled, algebra.multiply(room, weight));
        isEven(even)) {
      excess = even;
      isEvened = true;
    }
  }
  std::optional<Limits> found;
  if (mayUseLimits)
    found = trace.prover.findLimits(excess, event.guard);
  if (!found || (found->isRestrictive && !isEvened) ||
      !llvm::all_of(found->excesses,
                    [&](Expr limit) {
                      return policy::isPlausibleForDigit(limit, event, stride);
                    }) ||
      !policy::isFair(trace, event, *found))
    return false;
  limits.emplace_back(&event, *found);
  return true;
}

/// Whether both sides lie from zero to below `radix`.
bool Overlap::areDigits(Side left, Side right, Expr radix, bool mayUseLimits) {
  size_t known = limits.size();
  auto isDigit = [&](Side side, const Event &event) {
    return trace.prover.provesAtMost(0, side.value, event.guard) &&
           isNotPositive(
               algebra.subtract(side.value.plus(side.slack + 1), radix), event,
               mayUseLimits,
               radix.sum ? radix.getTerms().front().symbol : nullptr);
  };
  if (isDigit(left, leftEvent) &&
      (&leftEvent == &rightEvent || isDigit(right, rightEvent)))
    return true;
  limits.truncate(known);
  return false;
}

bool Overlap::splitDividend(Side left, Side right, unsigned depth) {
  Expr one = spellDividend(algebra, left.value),
       other = spellDividend(algebra, right.value);
  if (one == left.value || other == right.value)
    return false;
  left.value = one;
  right.value = other;
  return splitByNumber(left, right, depth) || splitBySymbol(left, right, depth);
}

bool Overlap::splitByNumber(Side left, Side right, unsigned depth) {
  SmallVector<int64_t> factors;
  int64_t ofLanes = 0;
  for (Expr value : {left.value, right.value}) {
    for (const Term &term : value.getTerms())
      factors.push_back(term.factor.getDivisor());
    ofLanes =
        std::gcd(ofLanes, value.rest.shape ? value.rest.shape->divisor : 0);
  }
  // A radix divides all factors from some size up, and perhaps the lanes too.
  llvm::sort(factors, std::greater<>());
  llvm::SmallSetVector<int64_t, 8> radixes;
  radixes.insert(ofLanes);
  // The pitch of a row or a plane shows in the lanes that start one.
  if (const auto &size = trace.dispatch.workgroupSize)
    for (int64_t lane : {(*size)[0], (*size)[0] * (*size)[1]})
      if (lane < algebra.lanes.size())
        radixes.insert(left.value.rest[lane] - left.value.rest[0]);
  int64_t radix = 0;
  for (int64_t factor : factors) {
    radix = std::gcd(radix, factor);
    radixes.insert(std::gcd(radix, ofLanes));
    radixes.insert(radix);
  }
  int64_t origin =
      left.value.rest[algebra.lanes.getFirst(leftEvent.guard.mask)];
  for (bool mayUseLimits : {false, true}) {
    for (int64_t each : llvm::reverse(radixes)) {
      if (each <= 1 || (mayUseLimits && !mayLimit))
        continue;
      for (int64_t shift : llvm::SmallSetVector<int64_t, 2>(
               llvm::from_range, std::array{int64_t(0), origin % each})) {
        auto [leftHigh, leftLow] =
            algebra.factorOut(left.value.plus(-shift), each);
        auto [rightHigh, rightLow] =
            algebra.factorOut(right.value.plus(-shift), each);
        if ((leftHigh.isConstant() && rightHigh.isConstant()) ||
            !areDigits({leftLow, left.slack}, {rightLow, right.slack}, each,
                       mayUseLimits))
          continue;
        equate({leftHigh}, {rightHigh}, depth);
        equate({leftLow, left.slack}, {rightLow, right.slack}, depth);
        return true;
      }
    }
  }
  return false;
}

/// The number from the host for which `low` holds each term of `high` times
/// that number, or zero.
static Expr findPadding(Algebra &algebra, Expr high, Expr low) {
  if (!high.sum || high.isOfHost() ||
      !high.getTerms().back().factor.isUniform())
    return 0;
  const auto &[digit, weight] = high.getTerms().back();
  Expr padding = low;
  for (Expr factor : digit->getFactors())
    padding = algebra.factorOut(padding, *factor.getSymbol()).first;
  padding = algebra.factorOut(padding, std::abs(weight.offset)).first;
  Expr padded = algebra.multiply({high.sum, 0}, padding);
  auto isInLow = [&](const Term &term) {
    return llvm::is_contained(low.getTerms(), term);
  };
  return padding.isOfHost() && llvm::all_of(padded.getTerms(), isInLow)
             ? padding
             : 0;
}

bool Overlap::splitBySymbol(Side left, Side right, unsigned depth) {
  llvm::SmallSetVector<const Symbol *, 4> radixes;
  for (Expr value : {left.value, right.value})
    for (const Term &term : value.getTerms())
      for (const Expr &factor : term.symbol->getFactors())
        if (factor.getTraits().level <= shared)
          radixes.insert(factor.getSymbol());
  auto split = [&](const Symbol *radix, bool mayUseLimits) {
    auto [leftHigh, leftLow] = algebra.factorOut(left.value, *radix);
    auto [rightHigh, rightLow] = algebra.factorOut(right.value, *radix);
    // An offset, or the stride of one side only, is no digit's weight.
    if (mayUseLimits && leftLow.sum != rightLow.sum &&
        (leftHigh.isConstant() || rightHigh.isConstant()) &&
        (leftLow.getTraits().birth == rightLow.getTraits().birth))
      return false;
    // Under `id >= step`, an offset of `step` parts two halves, not digits.
    auto isFloor = [&](Expr room) {
      return room.dependsOn(FromGroup) &&
             algebra.factorOut(room, *radix).first == -1;
    };
    if (mayUseLimits && leftHigh.isConstant() && rightHigh.isConstant() &&
        llvm::any_of(trace.prover.getInequalities(leftEvent.guard.facts),
                     isFloor))
      return false;
    // In `(z * h + y) * w + x`, the stride `w` must be split off before `h`.
    for (const Symbol *other : radixes)
      if (mayUseLimits && Prover::isSettledByHost(other->expr) &&
          algebra.factorOut(leftHigh, *other).first != 0 &&
          algebra.factorOut(leftLow, *other).first != 0)
        return false;
    // A stride that is a sum, as in `(size + 2) * tile`, is multiplied out.
    Expr padding = findPadding(algebra, leftHigh, leftLow);
    if (padding == 0)
      padding = findPadding(algebra, rightHigh, rightLow);
    Expr stride = algebra.add(radix->expr, padding);
    leftLow = algebra.subtract(leftLow, algebra.multiply(leftHigh, padding));
    rightLow = algebra.subtract(rightLow, algebra.multiply(rightHigh, padding));
    int64_t scale = std::gcd(leftHigh.getDivisor(), rightHigh.getDivisor());
    if (!areDigits({leftLow, left.slack}, {rightLow, right.slack},
                   algebra.multiply(stride, scale), mayUseLimits))
      return false;
    equate({leftHigh}, {rightHigh}, depth);
    equate({leftLow, left.slack}, {rightLow, right.slack}, depth);
    return true;
  };
  if (llvm::any_of(radixes, [&](auto *radix) { return split(radix, false); }))
    return true;
  // Strides are mostly declared from the innermost to the outermost. One in
  // bytes is divided by the size of an element.
  SmallVector<std::pair<int64_t, const Symbol *>> strides;
  for (const Symbol *radix : radixes) {
    const Symbol *host =
        radix->kind == Kind::Quotient && radix->operands[1].isConstant()
            ? radix->operands[0].getSymbol()
            : radix;
    if (mayLimit && host && host->kind == Kind::Host &&
        host->expr.dependsOn(FromHost))
      strides.emplace_back(-host->datum, radix);
  }
  llvm::sort(strides, [](auto &first, auto &second) {
    return std::pair(first.first, first.second->id) <
           std::pair(second.first, second.second->id);
  });
  return llvm::any_of(ArrayRef(strides).take_front(budget::strides),
                      [&](auto &stride) { return split(stride.second, true); });
}

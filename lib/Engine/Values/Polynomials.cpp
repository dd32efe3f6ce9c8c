//===- Polynomials.cpp - Symbols, and their sums and products -------------===//

#include "Algebra.h"
#include "Engine/Budgets.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

/// Readers number their opaque functions from zero up.
enum OpaqueArithmetic : int8_t { OpaqueSum = -1, OpaqueProduct = -2 };

/// The tables are asked so often that a cheap hash pays.
static uint64_t mix(uint64_t hash, const void *owner, Lanes numbers) {
  for (uint64_t word : {uint64_t(reinterpret_cast<uintptr_t>(owner)),
                        uint64_t(reinterpret_cast<uintptr_t>(numbers.shape)),
                        uint64_t(numbers.offset)})
    hash = llvm::rotl(hash + word, 29) * 0x9E3779B97F4A7C15;
  return hash;
}

/// The slot of the entry for which `matches` is true, or an empty slot for it.
template <typename Entry, typename Predicate>
static const Entry *&findSlot(DenseMap<uint64_t, const Entry *> &table,
                              uint64_t hash, Predicate matches) {
  for (hash >>= 8;; ++hash)
    if (const Entry *&slot = table[hash]; !slot || matches(*slot))
      return slot;
}

void engine::walkSymbols(ArrayRef<Expr> roots,
                         llvm::function_ref<bool(const Symbol &)> visit) {
  SmallVector<Expr, 16> pending(llvm::reverse(roots));
  llvm::SmallPtrSet<const Symbol *, 16> seen;
  while (!pending.empty())
    for (const Term &term : pending.pop_back_val().getTerms())
      if (seen.insert(term.symbol).second && visit(*term.symbol))
        llvm::append_range(pending, term.symbol->operands);
}

bool engine::hasFewerSymbols(Expr value, unsigned limit) {
  unsigned count = 0;
  walkSymbols(value, [&](const Symbol &) { return ++count < limit; });
  return count < limit;
}

bool engine::mentions(Expr value, const Symbol &symbol) {
  auto mayHold = [&](const Traits &traits) {
    return (symbol.traits.leaves & ~traits.leaves) == 0;
  };
  if (!value.sum || !mayHold(value.sum->traits))
    return false;
  bool found = false;
  walkSymbols(value, [&](const Symbol &each) {
    found |= &each == &symbol;
    return !found && each.id > symbol.id && mayHold(each.traits);
  });
  return found;
}

const Symbol *Algebra::createSymbol(Kind kind, int64_t datum,
                                    ArrayRef<Expr> operands, LaneRange range,
                                    Traits own, int64_t typical) {
  auto *symbol = new (allocator)
      Symbol{kind, ++symbolCount, datum, operands.copy(allocator), own, range};
  for (const Expr &operand : operands)
    symbol->traits.add(operand.getTraits());
  // A workgroup's id is bounded by the count, but not computed from it.
  if (kind == Kind::Group) {
    own.leaves = symbol->traits.leaves;
    symbol->traits = own;
  }
  symbol->traits.wraps |= kind == Kind::Wrapped;
  if (operands.empty() || kind == Kind::Group)
    symbol->traits.leaves |= symbol->getBit();
  // These have the level that their maker states, whatever they are made from.
  if (kind == Kind::Collective || kind == Kind::Shuffled)
    symbol->traits.level = own.level;
  int64_t magnitude = std::max(range.high.getHigh(), -range.low.getLow());
  symbol->typical = typical == 0 ? magnitude : std::min(typical, magnitude);
  Sum *alone = createSum(Term{symbol, 1});
  if (kind == Kind::Product)
    for (const Expr &factor : operands)
      alone->factors |= factor.sum->factors;
  symbol->expr = {alone, 0};
  return symbol;
}

Expr Algebra::getSymbol(Kind kind, int64_t datum, ArrayRef<Expr> operands,
                        LaneRange range, Traits own, int64_t typical) {
  ++work;
  uint64_t hash = mix(static_cast<uint64_t>(kind), nullptr, datum);
  for (const Expr &operand : operands)
    hash = mix(hash, operand.sum, operand.rest);
  const Symbol *&symbol = findSlot(symbols, hash, [&](const Symbol &known) {
    return known.kind == kind && known.datum == datum &&
           known.operands == operands && known.range.high == range.high;
  });
  if (!symbol)
    symbol = createSymbol(kind, datum, operands, range, own, typical);
  return symbol->expr;
}

Expr Algebra::makeSymbol(Kind kind, int64_t datum, ArrayRef<Expr> operands,
                         LaneRange range, Traits own, int64_t typical) {
  own.birth = getNextId();
  return createSymbol(kind, datum, operands, range, own, typical)->expr;
}

void Algebra::addAxiom(const Symbol &symbol, Expr axiom) {
  if (llvm::is_contained(symbol.axioms, axiom))
    return;
  SmallVector<Expr> axioms(symbol.axioms);
  axioms.push_back(axiom);
  symbol.axioms = ArrayRef(axioms).copy(allocator);
}

static bool isOlder(const Term &left, const Term &right) {
  return left.symbol->id < right.symbol->id;
}

Expr Algebra::makeSum(SmallVectorImpl<Term> &terms, Lanes rest) {
  if (!llvm::is_sorted(terms, isOlder))
    llvm::sort(terms, isOlder);
  return makeOrderedSum(terms, rest);
}

Expr Algebra::makeOrderedSum(llvm::MutableArrayRef<Term> terms, Lanes rest) {
  size_t kept = 0;
  for (const Term &term : terms) {
    if (kept != 0 && terms[kept - 1].symbol == term.symbol)
      terms[kept - 1].factor = lanes.add(terms[kept - 1].factor, term.factor);
    else
      terms[kept++] = term;
    kept -= terms[kept - 1].factor == 0;
  }
  return {kept == 0 ? nullptr : getSum(terms.take_front(kept)), rest};
}

const Sum *Algebra::getSum(ArrayRef<Term> terms) {
  if (terms.size() == 1 && terms.front().factor == 1)
    return terms.front().symbol->expr.sum;
  work += 1 + terms.size() / 4;
  uint64_t hash = 0;
  for (const Term &term : terms)
    hash = mix(hash, term.symbol, term.factor);
  const Sum *&sum = findSlot(
      sums, hash, [&](const Sum &known) { return known.terms == terms; });
  if (!sum)
    sum = createSum(terms);
  return sum;
}

Sum *Algebra::createSum(ArrayRef<Term> terms) {
  work += 2;
  auto *sum = new (allocator) Sum{terms.copy(allocator), {}};
  for (const auto &[symbol, factor] : terms) {
    sum->traits.add(symbol->traits);
    sum->factors |=
        symbol->expr.sum ? symbol->expr.sum->factors : symbol->getBit();
    if (!factor.isUniform())
      sum->traits.level = Level::Lane;
    sum->magnitude = std::max(sum->magnitude, factor.getMagnitude());
    if (sum->divisor != 1)
      sum->divisor = std::gcd(sum->divisor, factor.getDivisor());
    sum->typical = addBounds(
        sum->typical, multiplyBounds(symbol->typical, factor.getMagnitude()));
  }
  return sum;
}

Expr Algebra::add(Expr left, Expr right) {
  if (left.getMagnitude() + right.getMagnitude() > largestNumber ||
      left.getTerms().size() + right.getTerms().size() > 2 * budget::terms)
    return getSymbol(Kind::Opaque, OpaqueSum, {left, right}, {},
                     {Level::Dispatch, FromUnknown});
  Lanes rest = lanes.add(left.rest, right.rest);
  if (!left.sum || !right.sum)
    return {left.sum ? left.sum : right.sum, rest};
  if (left.sum->negative == right.sum)
    return rest;
  SmallVector<Term, 2 * budget::terms> terms;
  std::merge(left.sum->terms.begin(), left.sum->terms.end(),
             right.sum->terms.begin(), right.sum->terms.end(),
             std::back_inserter(terms), isOlder);
  return makeOrderedSum(terms, rest);
}

Expr Algebra::getNegative(Expr value) {
  if (value.sum && !value.sum->negative) {
    SmallVector<Term, 8> terms(value.getTerms());
    for (Term &term : terms)
      term.factor = lanes.multiply(term.factor, -1);
    value.sum->negative = getSum(terms);
    value.sum->negative->negative = value.sum;
  }
  return {value.sum ? value.sum->negative : nullptr,
          lanes.multiply(value.rest, -1)};
}

const Symbol *Algebra::multiplySymbols(ArrayRef<Expr> left,
                                       ArrayRef<Expr> right) {
  SmallVector<Expr, 4> factors(left);
  llvm::append_range(factors, right);
  if (factors.size() == 1)
    return factors.front().getSymbol();
  llvm::sort(factors, [](const Expr &first, const Expr &second) {
    return first.getSymbol()->id < second.getSymbol()->id;
  });
  LaneRange range = {1, 1};
  // A product of unstated sizes is itself a size, and so is typical.
  int64_t ofBounded = 1, ofUnstated = 1;
  for (const Expr &factor : factors) {
    const Symbol &symbol = *factor.getSymbol();
    range = multiplyRanges(range, symbol.range);
    if (symbol.typical < symbol.range.high.getHigh())
      ofUnstated = std::max(ofUnstated, symbol.typical);
    else
      ofBounded = multiplyBounds(ofBounded, symbol.typical);
  }
  return getSymbol(Kind::Product, 0, factors, range, {},
                   multiplyBounds(ofBounded, ofUnstated))
      .getSymbol();
}

Expr Algebra::multiply(Expr left, Expr right) {
  if (left == 1 || right == 1)
    return left == 1 ? right : left;
  if (right == -1)
    return getNegative(left);
  auto getDegree = [](Expr value) {
    size_t degree = 0;
    for (const Term &term : value.getTerms())
      degree = std::max(degree, term.symbol->getFactors().size());
    return degree;
  };
  bool isLinear = !left.sum || !right.sum;
  if (multiplyBounds(left.getMagnitude(), right.getMagnitude()) >
          largestNumber / (isLinear ? 1 : int64_t(budget::terms)) ||
      (!isLinear &&
       (left.getTerms().size() * right.getTerms().size() > budget::terms ||
        getDegree(left) + getDegree(right) > budget::factors)))
    return getSymbol(Kind::Opaque, OpaqueProduct, {left, right},
                     multiplyRanges(getLaneRange(left), getLaneRange(right)),
                     {Level::Dispatch, FromUnknown});

  Lanes rest = lanes.multiply(left.rest, right.rest);
  if (!left.sum && !right.sum)
    return rest;
  SmallVector<Term, 16> terms;
  for (const auto &[symbol, factor] : right.getTerms())
    terms.push_back({symbol, lanes.multiply(factor, left.rest)});
  for (const auto &[symbol, factor] : left.getTerms()) {
    terms.push_back({symbol, lanes.multiply(factor, right.rest)});
    for (const Term &other : right.getTerms())
      terms.push_back(
          {multiplySymbols(symbol->getFactors(), other.symbol->getFactors()),
           lanes.multiply(factor, other.factor)});
  }
  return makeSum(terms, rest);
}

std::pair<Expr, Expr> Algebra::factorOut(Expr value, const Symbol &symbol) {
  if (!symbol.mayBeFactorOf(value))
    return {0, value};
  SmallVector<Term, 16> multiples, others;
  Lanes alone = 0;
  for (const Term &term : value.getTerms()) {
    ArrayRef<Expr> factors = term.symbol->getFactors();
    size_t place = 0;
    while (place != factors.size() && factors[place].sum != symbol.expr.sum)
      ++place;
    if (term.symbol == &symbol)
      alone = term.factor;
    else if (place == factors.size())
      others.push_back(term);
    else
      multiples.push_back({multiplySymbols(factors.take_front(place),
                                           factors.drop_front(place + 1)),
                           term.factor});
  }
  if (others.size() == value.getTerms().size())
    return {0, value};
  return {makeSum(multiples, alone), makeOrderedSum(others, value.rest)};
}

std::pair<Expr, Expr> Algebra::factorOut(Expr value, int64_t divisor) {
  SmallVector<Term, 16> multiples, others;
  for (const auto &[symbol, factor] : value.getTerms()) {
    if (factor.getDivisor() % divisor == 0)
      multiples.push_back({symbol, lanes.divide(factor, divisor)});
    else
      others.push_back({symbol, factor});
  }
  return {makeOrderedSum(multiples, lanes.divide(value.rest, divisor)),
          makeOrderedSum(others, lanes.modulo(value.rest, divisor))};
}

LaneRange Algebra::multiplyRanges(LaneRange left, LaneRange right) {
  auto getCorners = [&](unsigned lane) {
    return std::minmax({multiplyBounds(left.low[lane], right.low[lane]),
                        multiplyBounds(left.low[lane], right.high[lane]),
                        multiplyBounds(left.high[lane], right.low[lane]),
                        multiplyBounds(left.high[lane], right.high[lane])});
  };
  if (left.low.isUniform() && left.high.isUniform() && right.low.isUniform() &&
      right.high.isUniform()) {
    auto [low, high] = getCorners(0);
    return {low, high};
  }
  auto multiply = [&](Lanes one, Lanes other) {
    return isBounded(multiplyBounds(one.getMagnitude(), other.getMagnitude()))
               ? lanes.multiply(one, other)
               : lanes.map(one, other, multiplyBounds);
  };
  bool isFactor = right.low == right.high;
  if (right.low.getLow() >= 0 && (isFactor || left.low.getLow() >= 0))
    return {multiply(left.low, right.low), multiply(left.high, right.high)};
  if (isFactor && right.low.getHigh() <= 0)
    return {multiply(left.high, right.low), multiply(left.low, right.low)};
  return {lanes.generate([&](unsigned lane) { return getCorners(lane).first; }),
          lanes.generate([&](unsigned at) { return getCorners(at).second; })};
}

/// Adds two bounds in each lane.
static Lanes addLaneBounds(LaneTable &lanes, Lanes left, Lanes right) {
  if (left.isUniform() && right.isUniform())
    return addBounds(left.offset, right.offset);
  if (isBounded(addBounds(left.getMagnitude(), right.getMagnitude())))
    return lanes.add(left, right);
  for (Lanes bound : {left, right})
    if (bound.isUniform() && !isBounded(bound.offset))
      return bound;
  return lanes.map(left, right, addBounds);
}

const LaneRange &Algebra::getLaneRange(const Sum &sum) {
  if (sum.range)
    return *sum.range;
  LaneRange total = {0, 0};
  for (const auto &[symbol, factor] : sum.terms) {
    LaneRange range = factor == 1
                          ? symbol->range
                          : multiplyRanges(symbol->range, {factor, factor});
    total = {addLaneBounds(lanes, total.low, range.low),
             addLaneBounds(lanes, total.high, range.high)};
  }
  return sum.range.emplace(total);
}

LaneRange Algebra::getLaneRange(Expr value) {
  if (!value.sum)
    return {value.rest, value.rest};
  const LaneRange &range = getLaneRange(*value.sum);
  return {addLaneBounds(lanes, range.low, value.rest),
          addLaneBounds(lanes, range.high, value.rest)};
}

Range Algebra::getRange(Expr value, Mask mask) {
  Range rest = lanes.getRange(value.rest, mask);
  if (!value.sum)
    return rest;
  auto getEnd = [&](Lanes bound, int64_t Range::*end) {
    return bound.isUniform() || value.rest.isUniform()
               ? addBounds(lanes.getRange(bound, mask).*end, rest.*end)
               : lanes.getRange(addLaneBounds(lanes, bound, value.rest), mask).*
                     end;
  };
  const LaneRange &range = getLaneRange(*value.sum);
  return {getEnd(range.low, &Range::low), getEnd(range.high, &Range::high)};
}

bool Algebra::fits(Expr value, unsigned width, bool isSigned, Mask mask) {
  LaneRange target = getRangeOfWidth(width, isSigned);
  Range range = getRange(value, mask);
  if (range.low < target.low.offset || range.high > target.high.offset)
    return false;
  if (isBounded(range.low) && isBounded(range.high))
    return true;
  // A range that has no bound says nothing of 64 bits. Only a symbol that is
  // itself such a number is known to fit.
  const Symbol *symbol = value.getSymbol();
  return symbol && symbol->range.low == target.low &&
         llvm::is_contained(
             {Kind::Host, Kind::Load, Kind::Wrapped, Kind::Bits, Kind::Unknown},
             symbol->kind);
}

LaneRange Algebra::getRangeOfWidth(unsigned width, bool isSigned) {
  if (width > 58)
    return {isSigned ? -unbounded : 0, unbounded};
  if (isSigned)
    return {llvm::minIntN(width), llvm::maxIntN(width)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(width))};
}

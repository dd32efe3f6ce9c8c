//===- FloatBounds.cpp - The integers between which a float lies ----------===//

#include "FloatBounds.h"
#include "Engine/Budgets.h"

#include <cmath>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::FloatFunction;

/// Every integer up to this is a float.
constexpr int64_t exactIntegers = int64_t(1) << 24;
/// A smaller gap survives rounding only at sizes that are too small to ask for.
constexpr double leastGap = 0x1p-12;

void Floats::addResult(const Node &node, Expr value) {
  auto isNarrow = [&](NodeId id) { return trace.program[id].width == 32; };
  if (node.width <= 32 && getFloatOperation(node) &&
      llvm::all_of(node.operands, isNarrow))
    nodes[value.getSymbol()] = &node;
}

void Floats::addHostFloat(Expr value, Expr integer, Expr isWhole,
                          bool isConverted) {
  FloatBounds bounds = {integer, integer, 0, /*mayBeNaN=*/false,
                        /*isTight=*/true};
  Expr hasFraction = algebra.negate(isWhole);
  if (isConverted) {
    bounds.premises = {hasFraction};
  } else {
    bounds.low = algebra.subtract(integer, hasFraction);
    bounds.premises = {integer.plus(1 - INT32_MAX)};
  }
  hostFloats[value.getSymbol()] = std::move(bounds);
}

static FloatBounds getConstant(int64_t bits) {
  double number = llvm::bit_cast<float>(uint32_t(bits));
  // A device may flush a denormal number to zero.
  if (!(std::abs(number) <= exactIntegers) ||
      (number != 0 && std::abs(number) < 0x1p-20))
    return {};
  return {int64_t(std::floor(number)), int64_t(std::ceil(number)),
          std::ceil(number) - number, /*mayBeNaN=*/false, /*isTight=*/true};
}

/// Bounds with no ends, which rest on all that the two rest on.
static FloatBounds combine(const FloatBounds &left, const FloatBounds &right) {
  FloatBounds both = {{},    {},           0, left.mayBeNaN || right.mayBeNaN,
                      false, left.premises};
  for (Expr premise : right.premises)
    if (!llvm::is_contained(both.premises, premise))
      both.premises.push_back(premise);
  return both;
}

FloatBounds Floats::round(FloatBounds bounds) {
  if (bounds.high && bounds.gap >= 1) {
    bounds.high = bounds.high->plus(-1);
    bounds.gap -= 1;
  }
  bounds.gap = bounds.gap < leastGap ? 0 : std::exp2(std::ilogb(bounds.gap));
  auto hold = [&](std::optional<Expr> &end, int64_t most) {
    if (end && end->getTypical() > most)
      end.reset();
    if (end)
      for (Expr side : {*end, algebra.multiply(*end, -1)})
        if (algebra.getRange(side).high > most)
          bounds.premises.push_back(side.plus(-most));
  };
  hold(bounds.low, exactIntegers);
  hold(bounds.high, bounds.gap == 0 ? exactIntegers
                                    : int64_t(bounds.gap * exactIntegers) - 1);
  return bounds;
}

FloatBounds Floats::negate(FloatBounds bounds) {
  auto flip = [&](std::optional<Expr> end) -> std::optional<Expr> {
    return end ? std::optional(algebra.multiply(*end, -1)) : std::nullopt;
  };
  // Only a constant is known to lie just where its gap says.
  bool isConstant =
      bounds.isTight && bounds.gap != 0 && bounds.high->isConstant();
  return {flip(bounds.high), flip(bounds.low), isConstant ? 1 - bounds.gap : 0,
          bounds.mayBeNaN,   bounds.isTight,   std::move(bounds.premises)};
}

FloatBounds Floats::add(const FloatBounds &left, const FloatBounds &right) {
  // Two infinities may give NaN.
  if (!left.low || !left.high || !right.low || !right.high)
    return {};
  FloatBounds sum = combine(left, right);
  sum.low = algebra.add(*left.low, *right.low);
  sum.high = algebra.add(*left.high, *right.high);
  sum.gap = left.gap + right.gap;
  return round(std::move(sum));
}

FloatBounds Floats::multiply(FloatBounds left, FloatBounds right) {
  auto isShare = [](const FloatBounds &bounds) {
    return bounds.low == Expr(0) && bounds.high == Expr(1) && !bounds.isTight;
  };
  if (isShare(right))
    std::swap(left, right);
  FloatBounds product = combine(left, right);
  if (left.isWhole() && right.isWhole()) {
    product.low = product.high = algebra.multiply(*left.low, *right.low);
    return round(std::move(product));
  }
  // Any other factor would be rounded up, and so ask for too large a buffer.
  if (!isShare(left) || !right.low || !right.high)
    return {};
  product.low = 0;
  product.high = right.high;
  product.gap = right.gap;
  product.premises.push_back(algebra.multiply(*right.low, -1));
  return round(std::move(product));
}

/// A minimum gives its other operand in place of NaN.
FloatBounds Floats::getLesser(const FloatBounds &left,
                              const FloatBounds &right) {
  FloatBounds lesser = combine(left, right);
  lesser.mayBeNaN = left.mayBeNaN && right.mayBeNaN;
  if (left.low && right.low)
    lesser.low = algebra.minimum(*left.low, *right.low);
  for (const FloatBounds *side : {&left, &right}) {
    if (!side->high || side->mayBeNaN)
      continue;
    lesser.gap = lesser.high ? std::min(lesser.gap, side->gap) : side->gap;
    lesser.high =
        algebra.minimum(lesser.high.value_or(*side->high), *side->high);
  }
  return lesser;
}

/// What `function` makes of a float within `bounds`. It is one that rounds.
static FloatBounds roundToWhole(FloatBounds bounds, FloatFunction function) {
  if (bounds.isTight && function == FloatFunction::Ceil)
    bounds.low = bounds.high;
  else if (bounds.isTight && function == FloatFunction::Floor)
    bounds.high = bounds.low;
  else if (bounds.high && bounds.gap != 0 && function == FloatFunction::Floor)
    bounds.high = bounds.high->plus(-1);
  bounds.gap = 0;
  bounds.isTight = false;
  return bounds;
}

FloatBounds Floats::compute(const Symbol &symbol, unsigned depth) {
  if (auto host = hostFloats.find(&symbol); host != hostFloats.end()) {
    FloatBounds bounds = host->second;
    if (needsWholeSizes && sizes.contains(&symbol)) {
      bounds.premises.push_back(algebra.subtract(*bounds.high, *bounds.low));
      bounds.low = bounds.high;
    }
    return bounds;
  }
  if (symbol.kind == Symbol::Kind::Choice) {
    FloatBounds one = get(symbol.operands[1], depth),
                other = get(symbol.operands[2], depth);
    FloatBounds either = combine(one, other);
    either.gap = std::min(one.gap, other.gap);
    for (auto end : {&FloatBounds::low, &FloatBounds::high})
      if (one.*end && other.*end)
        either.*end =
            algebra.choose(symbol.operands[0], *(one.*end), *(other.*end));
    return either;
  }
  const Node *node = getNode(&symbol);
  if (!node || node->width != 32)
    return {};
  FloatFunction function = getFloatOperation(*node)->function;
  if (convertsFromInteger(function)) {
    Expr number = symbol.operands.front();
    FloatBounds whole =
        round({number, number, 0, /*mayBeNaN=*/false, /*isTight=*/true});
    if (whole.low && function == FloatFunction::FromUnsigned)
      whole.premises.push_back(algebra.multiply(number, -1));
    return whole;
  }
  auto in = [&](size_t index) { return get(symbol.operands[index], depth); };
  switch (function) {
  case FloatFunction::Add:
    return add(in(0), in(1));
  case FloatFunction::Sub:
    return add(in(0), negate(in(1)));
  case FloatFunction::Mul:
    return multiply(in(0), in(1));
  case FloatFunction::MulAdd:
    return add(multiply(in(0), in(1)), in(2));
  case FloatFunction::Negate:
    return negate(in(0));
  case FloatFunction::Min:
    return getLesser(in(0), in(1));
  case FloatFunction::Max:
    return getGreater(in(0), in(1));
  case FloatFunction::Saturate:
    return {0, 1, 0, /*mayBeNaN=*/false};
  case FloatFunction::Fract:
    return {0, 1};
  case FloatFunction::Clamp: {
    // GLSL leaves a clamp undefined if its ends are the wrong way round.
    FloatBounds least = in(1), most = in(2);
    if (!least.high || !most.low || least.mayBeNaN || most.mayBeNaN)
      return {};
    FloatBounds clamped = getLesser(getGreater(in(0), least), most);
    clamped.premises.push_back(algebra.subtract(*least.high, *most.low));
    if (!clamped.isWhole())
      clamped.low = least.low;
    return clamped;
  }
  case FloatFunction::Floor:
  case FloatFunction::Ceil:
  case FloatFunction::Truncate:
  case FloatFunction::Round:
    return roundToWhole(in(0), function);
  default:
    return {};
  }
}

FloatBounds Floats::get(Expr value, unsigned depth) {
  if (value.isConstant())
    return getConstant(value.rest.offset);
  const Symbol *symbol = value.getSymbol();
  if (!symbol || depth == budget::floatDepth)
    return {};
  // A test of two floats leads from each to the other.
  if (auto [entry, isNew] = known.try_emplace(symbol); !isNew)
    return entry->second;
  ++trace.steps;
  FloatBounds bounds = compute(*symbol, depth + 1);
  for (auto [lesser, greater, isStrict] : tests) {
    bool isAbove = greater == value && !bounds.low;
    if (!isAbove && (lesser != value || bounds.high))
      continue;
    FloatBounds other = get(isAbove ? lesser : greater, depth + 1);
    if (other.mayBeNaN || !(isAbove ? other.low : other.high))
      continue;
    llvm::append_range(bounds.premises, other.premises);
    bounds.isTight = false;
    if (isAbove) {
      bounds.low = other.low;
    } else {
      bounds.high = other.high;
      bounds.gap = std::max(other.gap,
                            isStrict ? std::numeric_limits<double>::min() : 0);
    }
  }
  return known[symbol] = std::move(bounds);
}

void Floats::start(Guard guard, bool withWholeSizes) {
  needsWholeSizes = withWholeSizes;
  tests.clear();
  known.clear();
  unsigned read = 0;
  for (const Fact *fact = guard.facts; fact && read++ != budget::factsRead;
       fact = fact->previous) {
    auto [test, holds] = Algebra::getLiteral(fact->condition);
    const Node *node = getNode(test);
    if (!node || !isOrder(getFloatOperation(*node)->function))
      continue;
    FloatFunction function = getFloatOperation(*node)->function;
    bool isRising = (function < FloatFunction::Greater) == holds;
    tests.push_back({test->operands[!isRising], test->operands[isRising],
                     holdsAtEquality(function) != holds});
  }
}

std::optional<Floats::Result>
Floats::convert(Expr result, program::FloatOperation operation) {
  FloatBounds bounds = get(result.getSymbol()->operands.front());
  if (!bounds.low || !bounds.high ||
      (bounds.mayBeNaN && !operation.assumesNumbers))
    return std::nullopt;
  if (bounds.isWhole() && operation.function == FloatFunction::ToSigned)
    return Result{*bounds.low, std::move(bounds.premises)};
  // A float that is not negative is rounded down, and NaN gives zero.
  bool isSigned = operation.function == FloatFunction::ToSigned;
  if (!isSigned && bounds.low->isConstant() && bounds.low->rest.offset < 0)
    return std::nullopt;
  bool isNegative = isSigned && algebra.getRange(*bounds.low).low < 0;
  if (!isNegative)
    bounds.premises.push_back(algebra.multiply(*bounds.low, -1));
  bounds = roundToWhole(std::move(bounds), isNegative ? FloatFunction::Truncate
                                                      : FloatFunction::Floor);
  if (bounds.isWhole())
    return Result{*bounds.low, std::move(bounds.premises)};
  if (bounds.mayBeNaN) {
    bounds.low = algebra.minimum(*bounds.low, 0);
    bounds.premises.push_back(algebra.multiply(*bounds.high, -1));
  }
  Expr number =
      algebra.maximum(algebra.wrap(result, 32, isNegative), *bounds.low);
  return Result{algebra.minimum(number, *bounds.high),
                std::move(bounds.premises)};
}

static bool countsIds(const FloatBounds &bounds) {
  return bounds.isWhole() && !bounds.low->isOfHost();
}

/// An id is below a float just if it is below that float's ceiling.
std::optional<Floats::Result> Floats::compare(ArrayRef<Expr> sides,
                                              FloatFunction function) {
  bool isRising = function < FloatFunction::Greater;
  FloatBounds lesser = get(sides[!isRising]), greater = get(sides[isRising]);
  auto isTight = [](const FloatBounds &bounds) {
    return bounds.isWhole() || (bounds.isTight && bounds.low && bounds.high);
  };
  // A test of the host's float against a number must agree with those against
  // ids.
  auto isCount = [&](const FloatBounds &bounds, Expr other) {
    return countsIds(bounds) || (bounds.isWhole() && bounds.low->isConstant() &&
                                 hostFloats.contains(other.getSymbol()));
  };
  bool isIdLeft = isCount(lesser, sides[isRising]);
  if (isIdLeft ? !isTight(greater)
               : !isCount(greater, sides[!isRising]) || !isTight(lesser))
    return std::nullopt;
  auto isBelow = [&](bool orEqual) {
    auto end = isIdLeft != orEqual ? &FloatBounds::high : &FloatBounds::low;
    return algebra.less(*(lesser.*end), (greater.*end)->plus(orEqual));
  };
  Result result = {isBelow(holdsAtEquality(function)),
                   combine(lesser, greater).premises};
  if (isOrder(function))
    return result;
  if (!lesser.isWhole() || !greater.isWhole())
    return std::nullopt;
  Expr areEqual = algebra.isZero(algebra.subtract(*lesser.low, *greater.low));
  result.value =
      function == FloatFunction::Equal ? areEqual : algebra.negate(areEqual);
  return result;
}

/// Takes a float of the host for a size if `sides` hold it alone against an id.
void Floats::findSize(ArrayRef<Expr> sides) {
  for (auto [id, limit] :
       {std::pair(sides[0], sides[1]), std::pair(sides[1], sides[0])}) {
    if (FloatBounds bounds = get(id);
        !countsIds(bounds) || !bounds.low->dependsOn(FromGroup))
      continue;
    const Symbol *size = limit.getSymbol();
    if (const Node *node = getNode(size);
        node && getFloatOperation(*node)->function <= FloatFunction::Sub &&
        size->operands[1].isConstant())
      size = size->operands[0].getSymbol();
    if (hostFloats.contains(size))
      sizes.insert(size);
  }
}

std::optional<Floats::Result> Floats::explain(const Node &node, Expr value,
                                              Guard guard) {
  if (!getNode(value.getSymbol()))
    return std::nullopt;
  program::FloatOperation operation = *getFloatOperation(node);
  bool converts = convertsToInteger(operation.function) && node.width == 32;
  if (!converts && !isComparison(operation.function))
    return std::nullopt;
  ArrayRef<Expr> operands = value.getSymbol()->operands;
  for (bool withWholeSizes : {false, true}) {
    start(converts ? guard : Guard(), withWholeSizes);
    if (!converts && !withWholeSizes)
      findSize(operands);
    std::optional<Result> result = converts
                                       ? convert(value, operation)
                                       : compare(operands, operation.function);
    if (result || sizes.empty())
      return result;
  }
  return std::nullopt;
}

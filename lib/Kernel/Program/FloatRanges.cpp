//===- FloatRanges.cpp - The ranges of floats that become integers --------===//
//
// Each float gets an interval, which is rounded outwards, and so holds however
// a device rounds and whichever operations it fuses. An integer that is made of
// a float is then clamped to that interval, which changes no value and tells
// the engine the range.
//
// NaN lies in no interval, so each says whether the float may be NaN as well.
// In MLIR, NaN converts to poison, and such an integer gets no range. Vulkan
// and WGSL let a device assume that no float is NaN, so a shader that computes
// with one has left its language already. It is then taken to do what Direct3D
// prescribes: a minimum or a maximum gives its other operand, and a conversion
// gives zero.
//
//===----------------------------------------------------------------------===//

#include "BuilderState.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/IR/ConstantRange.h"

#include <cmath>

using namespace mlir::gpu_validation::program;
using llvm::APFloat;
using llvm::ConstantRange;

// The datum of a float function holds the reader's number, then a bit for
// `assumesNumbers`, and then the `FloatFunction`.
constexpr unsigned readerBits = 48;
/// (value, conversion). These two become the maximum and the minimum.
constexpr int64_t lowerEnd = drafted::firstFloatFunction - 2;
constexpr int64_t upperEnd = drafted::firstFloatFunction - 1;
/// Every integer below this, and its neighbours, are floats of 32 bits.
constexpr double exactIntegers = 1 << 23;

NodeId Builder::addFloat(FloatOperation operation, unsigned width,
                         llvm::ArrayRef<NodeId> operands, int64_t function) {
  int64_t kind = (2 * int64_t(operation.function)) + operation.assumesNumbers;
  NodeId value = add(Opcode::Opaque, width, operands,
                     drafted::firstFloatFunction | (kind << readerBits) |
                         (function & llvm::maxUIntN(readerBits)));
  if (!convertsToInteger(operation.function))
    return value;
  NodeId raised = add(Opcode::Opaque, width, {value, value}, lowerEnd);
  return add(Opcode::Opaque, width, {raised, value}, upperEnd);
}

std::optional<FloatOperation>
mlir::gpu_validation::program::getFloatOperation(const Node &node) {
  if (node.opcode != Opcode::Opaque || node.operands.empty() ||
      node.datum < drafted::firstFloatFunction || node.datum >= partialFunction)
    return std::nullopt;
  int64_t kind = (node.datum - drafted::firstFloatFunction) >> readerBits;
  return {{FloatFunction(kind / 2), kind % 2 != 0}};
}

namespace {
struct Interval {
  double low = -INFINITY, high = INFINITY;
  bool mayBeNaN = true;

  bool isFinite() const { return std::isfinite(low) && std::isfinite(high); }
  Interval operator-() const { return {-high, -low, mayBeNaN}; }
  Interval operator|(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high),
            mayBeNaN || other.mayBeNaN};
  }
};

class FloatRanges {
public:
  explicit FloatRanges(Draft &draft) : draft(draft) {}

  bool undoRoundTrip(NodeId id);
  void boundInteger(NodeId id);
  bool decideComparison(NodeId id, FloatFunction function);

private:
  /// What is further from an integer than this is not looked into.
  static constexpr unsigned maxDepth = 64;

  ConstantRange getIntegers(NodeId id, unsigned depth);
  ConstantRange computeIntegers(const Node &node, unsigned depth);
  bool isImageExtent(NodeId id) const;
  Interval get(NodeId id, unsigned depth = 0);
  Interval compute(const Node &node, unsigned depth);
  bool compareIntegers(NodeId id, NodeId left, NodeId right, bool orEqual);

  Draft &draft;
  llvm::DenseMap<NodeId, Interval> floats;
  llvm::DenseMap<NodeId, ConstantRange> integers;
};
} // namespace

/// The floats of `width` bits around `exact`, whose ends were computed as
/// doubles and so may each be `steps` floats too far in.
static Interval roundOutwards(Interval exact, unsigned width, unsigned steps) {
  auto roundUp = [&](double value) {
    APFloat end(value);
    bool isInexact = false;
    end.convert(width == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble(),
                APFloat::rmTowardPositive, &isInexact);
    for (unsigned step = 0; step != steps; ++step)
      end.next(/*nextDown=*/false);
    // A device may flush a denormal number to zero.
    return end.isDenormal() && end.isNegative() ? 0 : end.convertToDouble();
  };
  return {-roundUp(-exact.low), roundUp(exact.high), exact.mayBeNaN};
}

static Interval combineEnds(Interval left, Interval right, unsigned width,
                            FloatFunction function) {
  // Infinities may give NaN, and so may a divisor that is flushed to zero.
  constexpr double tiny = 1e-30;
  bool divides = function == FloatFunction::Div;
  if (!left.isFinite() || !right.isFinite() ||
      (divides && right.low < tiny && right.high > -tiny))
    return {};
  auto apply = [&](double first, double second, llvm::RoundingMode mode) {
    APFloat result(first);
    if (function == FloatFunction::Add)
      result.add(APFloat(second), mode);
    else if (divides)
      result.divide(APFloat(second), mode);
    else
      result.multiply(APFloat(second), mode);
    return result.convertToDouble();
  };
  Interval result = {INFINITY, -INFINITY, left.mayBeNaN || right.mayBeNaN};
  for (double first : {left.low, left.high})
    for (double second : {right.low, right.high})
      result =
          result | Interval{apply(first, second, APFloat::rmTowardNegative),
                            apply(first, second, APFloat::rmTowardPositive),
                            /*mayBeNaN=*/false};
  // A shader's quotient may be off by 2.5 units in the last place.
  return roundOutwards(result, width, divides ? 3 : 0);
}

static Interval getLesser(Interval left, Interval right, bool ignoresNaN) {
  Interval result = left | right;
  result.high = std::min(left.high, right.high);
  if (!ignoresNaN)
    return result;
  if (left.mayBeNaN)
    result.high = std::max(result.high, right.high);
  if (right.mayBeNaN)
    result.high = std::max(result.high, left.high);
  result.mayBeNaN = left.mayBeNaN && right.mayBeNaN;
  return result;
}

static Interval getClamped(Interval value, Interval low, Interval high) {
  // GLSL leaves a clamp undefined if its ends are the wrong way round.
  if (low.high > high.low)
    return {};
  return getLesser(-getLesser(-value, -low, /*ignoresNaN=*/true), high,
                   /*ignoresNaN=*/true);
}

static Interval applyFloatFunction(FloatFunction function, unsigned width,
                                   llvm::ArrayRef<Interval> in) {
  Interval first = in.front(), last = in.back(), second = in[in.size() / 2];
  switch (function) {
  case FloatFunction::Add:
  case FloatFunction::Mul:
  case FloatFunction::Div:
    return combineEnds(first, last, width, function);
  case FloatFunction::Sub:
    return combineEnds(first, -last, width, FloatFunction::Add);
  case FloatFunction::MulAdd:
    return combineEnds(combineEnds(first, second, width, FloatFunction::Mul),
                       last, width, FloatFunction::Add);
  case FloatFunction::Negate:
    return -first;
  case FloatFunction::Abs:
    return {std::max({0.0, first.low, -first.high}), (first | -first).high,
            first.mayBeNaN};
  case FloatFunction::Min:
  case FloatFunction::Minimum:
    return getLesser(first, last, function == FloatFunction::Min);
  case FloatFunction::Max:
  case FloatFunction::Maximum:
    return -getLesser(-first, -last, function == FloatFunction::Max);
  case FloatFunction::Clamp:
    return getClamped(first, second, last);
  case FloatFunction::Saturate:
    return getClamped(first, {0, 0, false}, {1, 1, false});
  case FloatFunction::Floor:
    return {std::floor(first.low), std::floor(first.high), first.mayBeNaN};
  case FloatFunction::Ceil:
    return {std::ceil(first.low), std::ceil(first.high), first.mayBeNaN};
  case FloatFunction::Truncate:
    return {std::trunc(first.low), std::trunc(first.high), first.mayBeNaN};
  case FloatFunction::Round:
    return {std::floor(first.low), std::ceil(first.high), first.mayBeNaN};
  case FloatFunction::Fract:
    // The fraction of a tiny negative number is rounded to 1.
    return {0,
            first.low < 0 ? 1
            : width == 32 ? std::nextafter(1.0F, 0.0F)
                          : std::nextafter(1.0, 0.0),
            first.mayBeNaN || !first.isFinite()};
  case FloatFunction::Step:
    return {0, 1, false};
  case FloatFunction::Convert:
    return roundOutwards(first, width, 0);
  default:
    return {};
  }
}

ConstantRange FloatRanges::computeIntegers(const Node &node, unsigned depth) {
  ConstantRange any = ConstantRange::getFull(node.width);
  if (!isPure(node.opcode) || node.opcode == Opcode::Opaque)
    return any;
  ConstantRange left =
      getIntegers(node.operands[node.opcode == Opcode::Select], depth);
  ConstantRange right = getIntegers(node.operands.back(), depth);
  bool mayBeZero = right.getUnsignedMin().isZero();
  switch (node.opcode) {
  case Opcode::Add:
    return left.add(right);
  case Opcode::Sub:
    return left.sub(right);
  case Opcode::Mul:
    return left.multiply(right);
  case Opcode::DivU:
    return mayBeZero ? any : left.udiv(right);
  case Opcode::RemU:
    return mayBeZero ? any : left.urem(right);
  case Opcode::And:
    return left.binaryAnd(right);
  case Opcode::ShrU:
    return right.getUnsignedMax().ult(node.width) ? left.lshr(right) : any;
  case Opcode::MinU:
    return left.umin(right);
  case Opcode::MinS:
    return left.smin(right);
  case Opcode::MaxU:
    return left.umax(right);
  case Opcode::MaxS:
    return left.smax(right);
  case Opcode::Select:
    return left.unionWith(right);
  case Opcode::ExtendU:
    return left.zeroExtend(node.width);
  case Opcode::ExtendS:
    return left.signExtend(node.width);
  default:
    return any;
  }
}

ConstantRange FloatRanges::getIntegers(NodeId id, unsigned depth) {
  id = draft.resolve(id);
  if (std::optional<uint64_t> bits = draft.getBits(id))
    return llvm::APInt(draft[id].width, *bits);
  auto [entry, isNew] =
      integers.try_emplace(id, ConstantRange::getFull(draft[id].width));
  if (!isNew || depth == maxDepth)
    return entry->second;
  ConstantRange range = computeIntegers(draft[id], depth + 1);
  return integers.find(id)->second = range;
}

Interval FloatRanges::compute(const Node &node, unsigned depth) {
  if (node.opcode == Opcode::Constant) {
    double value = node.width == 32
                       ? llvm::bit_cast<float>(uint32_t(node.datum))
                       : llvm::bit_cast<double>(node.datum);
    return std::isnan(value)
               ? Interval()
               : roundOutwards({value, value, false}, node.width, 0);
  }
  if (node.opcode == Opcode::Select)
    return get(node.operands[1], depth) | get(node.operands[2], depth);
  if (node.opcode == drafted::merge) {
    Interval all = {INFINITY, -INFINITY, false};
    for (NodeId value : node.operands)
      if (value != noNode)
        all = all | get(value, depth);
    return all;
  }
  std::optional<FloatOperation> operation = getFloatOperation(node);
  if (!operation)
    return {};
  bool isSigned = operation->function == FloatFunction::FromSigned;
  if (convertsFromInteger(operation->function)) {
    ConstantRange range = getIntegers(node.operands[0], depth);
    Interval ends = {isSigned ? range.getSignedMin().signedRoundToDouble()
                              : range.getUnsignedMin().roundToDouble(),
                     isSigned ? range.getSignedMax().signedRoundToDouble()
                              : range.getUnsignedMax().roundToDouble(),
                     /*mayBeNaN=*/false};
    return roundOutwards(ends, node.width,
                         std::max(-ends.low, ends.high) >= 0x1p53);
  }
  llvm::SmallVector<Interval, 3> operands;
  for (NodeId operand : node.operands)
    operands.push_back(get(operand, depth));
  return applyFloatFunction(operation->function, node.width, operands);
}

/// A float that depends on itself, through a loop, may be anything there.
Interval FloatRanges::get(NodeId id, unsigned depth) {
  id = draft.resolve(id);
  auto [entry, isNew] = floats.try_emplace(id);
  unsigned width = draft[id].width;
  if (!isNew || depth == maxDepth || (width != 32 && width != 64))
    return entry->second;
  Interval range = compute(draft[id], depth + 1);
  return floats[id] = range;
}

/// Whether `id` is an extent of an image with rows. No device allows one that
/// is too large for a float.
bool FloatRanges::isImageExtent(NodeId id) const {
  const std::vector<HostValue> &values = draft.program.hostValues;
  return draft[id].opcode == Opcode::HostValue &&
         values[draft[id].datum].measure == HostValue::Measure::Texels &&
         llvm::any_of(values, [&](const HostValue &height) {
           return height.measure == HostValue::Measure::Texels &&
                  height.dimension == 1 &&
                  height.name == values[draft[id].datum].name;
         });
}

/// A small integer comes back from a float unchanged.
bool FloatRanges::undoRoundTrip(NodeId id) {
  const Node &real = draft[draft.resolve(draft[id].operands[0])];
  std::optional<FloatOperation> operation = getFloatOperation(real);
  if (!operation || real.width < 32 ||
      !convertsFromInteger(operation->function))
    return false;
  NodeId integer = draft.resolve(real.operands[0]);
  if (draft[integer].width != 32 || draft[id].width != 32 ||
      !(isImageExtent(integer) ||
        getIntegers(integer, 0).getUnsignedMax().ult(uint64_t(exactIntegers))))
    return false;
  draft.replace(id, integer);
  return true;
}

void FloatRanges::boundInteger(NodeId id) {
  const Node &conversion = draft[draft[id].operands[1]];
  std::optional<FloatOperation> operation = getFloatOperation(conversion);
  Interval range = operation ? get(conversion.operands[0]) : Interval();
  if (range.mayBeNaN && operation && operation->assumesNumbers) {
    range = range | Interval{0, 0};
    range.mayBeNaN = false;
  }
  bool isSigned = operation && operation->function == FloatFunction::ToSigned;
  unsigned width = conversion.width;
  double limit = std::ldexp(1, std::min<int>(width - isSigned, 53));
  double low = std::trunc(range.low), high = std::trunc(range.high);
  // A float that does not fit converts to any number.
  if (range.mayBeNaN || low < (isSigned ? -limit : 0) || high >= limit ||
      low > high)
    return draft.replace(id, draft[id].operands[0]);
  bool isLower = draft[id].datum == lowerEnd;
  if (isLower && !isSigned && low == 0)
    return draft.replace(id, draft[id].operands[0]);
  NodeId end = draft.getConstant(int64_t(isLower ? low : high), width);
  Node &node = draft[id];
  node.opcode = isLower ? (isSigned ? Opcode::MaxS : Opcode::MaxU)
                        : (isSigned ? Opcode::MinS : Opcode::MinU);
  node.operands[1] = end;
  node.datum = 0;
}

/// A conversion keeps the order of integers, so to compare its result with a
/// small constant is to compare the integer.
bool FloatRanges::compareIntegers(NodeId id, NodeId left, NodeId right,
                                  bool orEqual) {
  bool isLeftConstant = draft[left].opcode == Opcode::Constant;
  const Node &conversion = draft[isLeftConstant ? right : left];
  Interval constant = get(isLeftConstant ? left : right);
  std::optional<FloatOperation> operation = getFloatOperation(conversion);
  if (!operation || constant.mayBeNaN || constant.low != constant.high ||
      std::abs(constant.low) >= exactIntegers)
    return false;
  bool isSigned = operation->function == FloatFunction::FromSigned;
  if (!convertsFromInteger(operation->function))
    return false;
  double bound = isLeftConstant == orEqual ? std::ceil(constant.low) - orEqual
                                           : std::floor(constant.low) + orEqual;
  NodeId integer = conversion.operands[0];
  unsigned width = draft[integer].width;
  if (width < 32 || (!isSigned && bound < 0))
    return false;
  NodeId other = draft.getConstant(int64_t(bound), width);
  Node &node = draft[id];
  node.opcode = isSigned ? Opcode::LessS : Opcode::LessU;
  node.operands = {integer, other};
  if (isLeftConstant)
    std::swap(node.operands[0], node.operands[1]);
  node.datum = 0;
  return true;
}

bool FloatRanges::decideComparison(NodeId id, FloatFunction function) {
  NodeId left = draft[id].operands.front(), right = draft[id].operands.back();
  if (function >= FloatFunction::Greater)
    std::swap(left, right);
  bool orEqual = holdsAtEquality(function);
  Interval first = get(left), second = get(right);
  if (first.mayBeNaN || second.mayBeNaN || draft[id].width != 1)
    return false;
  bool isTrue = orEqual ? first.high <= second.low : first.high < second.low;
  bool isFalse = orEqual ? first.low > second.high : first.low >= second.high;
  if (!isTrue && !isFalse)
    return compareIntegers(id, left, right, orEqual);
  draft.replace(id, draft.getConstant(isTrue, 1));
  return true;
}

bool mlir::gpu_validation::program::boundFloats(Draft &draft) {
  FloatRanges ranges(draft);
  bool hasChanged = false;
  for (NodeId id = 0; id < draft.positioned; ++id) {
    const Node &node = draft[id];
    if (node.opcode != Opcode::Opaque)
      continue;
    std::optional<FloatOperation> operation = getFloatOperation(node);
    if (node.datum == lowerEnd || node.datum == upperEnd) {
      ranges.boundInteger(id);
      hasChanged = true;
    } else if (operation && convertsToInteger(operation->function)) {
      hasChanged |= ranges.undoRoundTrip(id);
    } else if (operation && isOrder(operation->function)) {
      hasChanged |= ranges.decideComparison(id, operation->function);
    }
  }
  return hasChanged;
}

//===- Idioms.cpp - Operations that are composed of several opcodes -------===//

#include "Idioms.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Opcode;
using program::Position;

/// A constant as wide as `model`.
static NodeId getLike(Builder &builder, NodeId model, uint64_t bits) {
  unsigned width = builder.getWidth(model);
  return builder.constant(bits & llvm::maxUIntN(width), width);
}

static NodeId resizeLike(Builder &builder, NodeId model, NodeId value) {
  return builder.resize(value, builder.getWidth(model), /*isSigned=*/false);
}

NodeId readers::combine(Builder &builder, Opcode opcode, NodeId left,
                        NodeId right) {
  return builder.binary(opcode, left, resizeLike(builder, left, right));
}

NodeId readers::combineWith(Builder &builder, Opcode opcode, NodeId left,
                            uint64_t right) {
  return builder.binary(opcode, left, getLike(builder, left, right));
}

NodeId readers::combineAll(Builder &builder, Opcode opcode,
                           ArrayRef<NodeId> values) {
  NodeId result = values.front();
  for (NodeId value : values.drop_front())
    result = combine(builder, opcode, result, value);
  return result;
}

NodeId readers::compare(Builder &builder, Comparison comparison, NodeId left,
                        NodeId right, bool isSigned) {
  Opcode less = isSigned ? Opcode::LessS : Opcode::LessU;
  switch (comparison) {
  case Comparison::Equal:
    return combine(builder, Opcode::Equal, left, right);
  case Comparison::NotEqual:
    return builder.invert(combine(builder, Opcode::Equal, left, right));
  case Comparison::Less:
    return combine(builder, less, left, right);
  case Comparison::LessOrEqual:
    return builder.invert(combine(builder, less, right, left));
  case Comparison::Greater:
    return combine(builder, less, right, left);
  case Comparison::GreaterOrEqual:
    return builder.invert(combine(builder, less, left, right));
  }
  llvm_unreachable("unknown comparison");
}

NodeId readers::isNonZero(Builder &builder, NodeId value) {
  if (builder.getWidth(value) == 1)
    return value;
  return builder.invert(combineWith(builder, Opcode::Equal, value, 0));
}

NodeId readers::isNegative(Builder &builder, NodeId value) {
  return combineWith(builder, Opcode::LessS, value, 0);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

NodeId readers::negate(Builder &builder, NodeId value) {
  return builder.binary(Opcode::Sub, getLike(builder, value, 0), value);
}

NodeId readers::absolute(Builder &builder, NodeId value) {
  return builder.binary(Opcode::MaxS, value, negate(builder, value));
}

NodeId readers::signOf(Builder &builder, NodeId value) {
  NodeId low = combineWith(builder, Opcode::MaxS, value, -1);
  return combineWith(builder, Opcode::MinS, low, 1);
}

NodeId readers::clamp(Builder &builder, NodeId value, NodeId low, NodeId high,
                      bool isSigned) {
  value = combine(builder, isSigned ? Opcode::MaxS : Opcode::MaxU, value, low);
  return combine(builder, isSigned ? Opcode::MinS : Opcode::MinU, value, high);
}

static NodeId haveOppositeSigns(Builder &builder, NodeId left, NodeId right) {
  NodeId first = isNegative(builder, left);
  return builder.binary(Opcode::Xor, first, isNegative(builder, right));
}

/// 1 if the division leaves a remainder, and otherwise 0.
static NodeId countRemainder(Builder &builder, NodeId left, NodeId right,
                             bool isSigned, bool isIndex) {
  NodeId remainder = builder.binary(isSigned ? Opcode::RemS : Opcode::RemU,
                                    left, right, isIndex);
  return resizeLike(builder, left, isNonZero(builder, remainder));
}

NodeId readers::divideRoundingUp(Builder &builder, NodeId left, NodeId right,
                                 bool isSigned, bool isIndex) {
  NodeId quotient = builder.binary(isSigned ? Opcode::DivS : Opcode::DivU, left,
                                   right, isIndex);
  NodeId above = builder.binary(
      Opcode::Add, quotient,
      countRemainder(builder, left, right, isSigned, isIndex), isIndex);
  if (!isSigned)
    return above;
  return builder.select(haveOppositeSigns(builder, left, right), quotient,
                        above);
}

NodeId readers::divideRoundingDown(Builder &builder, NodeId left, NodeId right,
                                   bool isIndex) {
  NodeId quotient = builder.binary(Opcode::DivS, left, right, isIndex);
  NodeId below = builder.binary(
      Opcode::Sub, quotient,
      countRemainder(builder, left, right, /*isSigned=*/true, isIndex),
      isIndex);
  return builder.select(haveOppositeSigns(builder, left, right), below,
                        quotient);
}

/// Long multiplication of 64-bit values, in digits of 32 bits.
static NodeId multiplyHighInDigits(Builder &builder, NodeId left,
                                   NodeId right) {
  auto low = [&](NodeId value) {
    return combineWith(builder, Opcode::And, value, UINT32_MAX);
  };
  auto high = [&](NodeId value) {
    return combineWith(builder, Opcode::ShrU, value, 32);
  };
  auto multiplyAdd = [&](NodeId first, NodeId second, NodeId addend) {
    return builder.binary(Opcode::Add,
                          builder.binary(Opcode::Mul, first, second), addend);
  };
  NodeId leftLow = low(left), leftHigh = high(left);
  NodeId rightLow = low(right), rightHigh = high(right);
  NodeId carry = high(builder.binary(Opcode::Mul, leftLow, rightLow));
  NodeId first = multiplyAdd(leftHigh, rightLow, carry);
  NodeId second = multiplyAdd(leftLow, rightHigh, low(first));
  NodeId top = multiplyAdd(leftHigh, rightHigh, high(first));
  return builder.binary(Opcode::Add, top, high(second));
}

NodeId readers::multiplyHigh(Builder &builder, NodeId left, NodeId right,
                             bool isSigned) {
  unsigned width = builder.getWidth(left);
  NodeId wideLeft = builder.resize(left, 64, isSigned);
  NodeId wideRight = builder.resize(right, 64, isSigned);
  if (width <= 32) {
    NodeId product = builder.binary(Opcode::Mul, wideLeft, wideRight);
    return resizeLike(builder, left,
                      combineWith(builder, Opcode::ShrU, product, width));
  }
  NodeId result = multiplyHighInDigits(builder, wideLeft, wideRight);
  // Read as unsigned, a negative factor is too large by 2^64.
  auto correct = [&](NodeId factor, NodeId other) {
    NodeId sign = combineWith(builder, Opcode::ShrS, factor, 63);
    result = builder.binary(Opcode::Sub, result,
                            builder.binary(Opcode::And, sign, other));
  };
  if (isSigned) {
    correct(wideLeft, wideRight);
    correct(wideRight, wideLeft);
  }
  return resizeLike(builder, left, result);
}

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

NodeId readers::findLowestBit(Builder &builder, NodeId value) {
  NodeId zeros =
      builder.add(Opcode::CountTrailingZeros, builder.getWidth(value), value);
  NodeId none = getLike(builder, value, -1);
  return builder.select(isNonZero(builder, value), zeros, none);
}

NodeId readers::findHighestBit(Builder &builder, NodeId value, bool isSigned) {
  unsigned width = builder.getWidth(value);
  if (isSigned)
    value =
        builder.binary(Opcode::Xor, value,
                       combineWith(builder, Opcode::ShrS, value, width - 1));
  NodeId zeros = builder.add(Opcode::CountLeadingZeros, width, value);
  return builder.binary(Opcode::Sub, getLike(builder, value, width - 1), zeros);
}

/// A shift that is defined for every amount. The callers discard its result
/// where the amount is out of range.
static NodeId shiftWrapping(Builder &builder, Opcode opcode, NodeId value,
                            NodeId amount) {
  unsigned width = builder.getWidth(value);
  return combine(builder, opcode, value,
                 combineWith(builder, Opcode::And, amount, width - 1));
}

/// A value as wide as `count` whose lowest `count` bits are set.
static NodeId getLowBits(Builder &builder, NodeId count) {
  NodeId bit =
      shiftWrapping(builder, Opcode::Shl, getLike(builder, count, 1), count);
  NodeId some = combineWith(builder, Opcode::Sub, bit, 1);
  NodeId all = getLike(builder, count, -1);
  return builder.select(
      combineWith(builder, Opcode::LessU, count, builder.getWidth(count)), some,
      all);
}

NodeId readers::extractBits(Builder &builder, NodeId value, NodeId offset,
                            NodeId count, bool isSigned) {
  count = resizeLike(builder, value, count);
  NodeId mask = getLowBits(builder, count);
  NodeId field = builder.binary(
      Opcode::And, shiftWrapping(builder, Opcode::ShrU, value, offset), mask);
  if (!isSigned)
    return field;
  NodeId signBit = builder.binary(Opcode::Xor, mask,
                                  combineWith(builder, Opcode::ShrU, mask, 1));
  return builder.binary(Opcode::Sub,
                        builder.binary(Opcode::Xor, field, signBit), signBit);
}

NodeId readers::insertBits(Builder &builder, NodeId value, NodeId field,
                           NodeId offset, NodeId count) {
  NodeId mask = getLowBits(builder, resizeLike(builder, value, count));
  NodeId hole = shiftWrapping(builder, Opcode::Shl, mask, offset);
  NodeId kept = builder.binary(Opcode::And, value, builder.invert(hole));
  NodeId placed = shiftWrapping(
      builder, Opcode::Shl, combine(builder, Opcode::And, mask, field), offset);
  return builder.binary(Opcode::Or, kept, placed);
}

Scalars readers::repack(Builder &builder, ArrayRef<NodeId> values,
                        unsigned width) {
  Scalars result;
  unsigned filled = width;
  for (NodeId value : values) {
    unsigned valueWidth = builder.getWidth(value);
    for (unsigned taken = 0; taken < valueWidth;) {
      NodeId piece =
          taken ? combineWith(builder, Opcode::ShrU, value, taken) : value;
      piece = builder.resize(piece, width, /*isSigned=*/false);
      if (filled == width) {
        result.push_back(piece);
        filled = 0;
      } else {
        result.back() =
            builder.binary(Opcode::Or, result.back(),
                           combineWith(builder, Opcode::Shl, piece, filled));
      }
      unsigned count = std::min(valueWidth - taken, width - filled);
      taken += count;
      filled += count;
    }
  }
  return result;
}

static unsigned getFieldWidth(size_t count) {
  return std::max<size_t>(32 / count, 1);
}

Scalars readers::packFloats(Builder &builder, ArrayRef<NodeId> floats,
                            int64_t function) {
  Scalars fields;
  for (NodeId value : floats)
    fields.push_back(builder.add(Opcode::Opaque, getFieldWidth(floats.size()),
                                 value, function));
  return repack(builder, fields, 32);
}

Scalars readers::unpackFloats(Builder &builder, NodeId word, unsigned count,
                              int64_t function) {
  Scalars floats = repack(builder, word, getFieldWidth(count));
  for (NodeId &value : floats)
    value = builder.add(Opcode::Opaque, 32, value, function);
  return floats;
}

NodeId readers::pick(Builder &builder, ArrayRef<NodeId> values, NodeId index) {
  NodeId result = values.back();
  for (size_t position = values.size() - 1; position-- != 0;)
    result =
        builder.select(combineWith(builder, Opcode::Equal, index, position),
                       resizeLike(builder, result, values[position]), result);
  return result;
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

Scalars readers::ballot(Builder &builder, NodeId predicate) {
  predicate = isNonZero(builder, predicate);
  Scalars set;
  for (unsigned word = 0; word != laneSetWords; ++word)
    set.push_back(builder.add(Opcode::Ballot, 32, predicate, word));
  return set;
}

Scalars readers::getLanesBelow(Builder &builder, NodeId count) {
  Scalars set;
  for (unsigned first = 0; first != 32 * laneSetWords; first += 32) {
    NodeId end = combineWith(builder, Opcode::MaxU, count, first);
    set.push_back(
        getLowBits(builder, combineWith(builder, Opcode::Sub, end, first)));
  }
  return set;
}

NodeId readers::containsLane(Builder &builder, ArrayRef<NodeId> set,
                             NodeId lane) {
  NodeId word = pick(builder, set, combineWith(builder, Opcode::ShrU, lane, 5));
  return builder.resize(shiftWrapping(builder, Opcode::ShrU, word, lane), 1,
                        /*isSigned=*/false);
}

static Scalars keepLanesBelow(Builder &builder, ArrayRef<NodeId> set,
                              NodeId limit) {
  Scalars kept = getLanesBelow(builder, limit);
  for (auto [word, other] : llvm::zip(kept, set))
    word = combine(builder, Opcode::And, word, other);
  return kept;
}

NodeId readers::countLanes(Builder &builder, ArrayRef<NodeId> set,
                           NodeId limit) {
  Scalars counts = keepLanesBelow(builder, set, limit);
  for (NodeId &word : counts)
    word = builder.add(Opcode::CountOnes, 32, word);
  return combineAll(builder, Opcode::Add, counts);
}

NodeId readers::findLane(Builder &builder, ArrayRef<NodeId> set,
                         bool isHighest) {
  Scalars words =
      keepLanesBelow(builder, set, builder.position(Position::SubgroupSize));
  NodeId result = builder.undefined(32);
  for (unsigned step = 0; step != laneSetWords; ++step) {
    unsigned position = isHighest ? step : laneSetWords - 1 - step;
    NodeId word = words[position];
    NodeId bit = isHighest ? findHighestBit(builder, word, /*isSigned=*/false)
                           : builder.add(Opcode::CountTrailingZeros, 32, word);
    NodeId lane = combineWith(builder, Opcode::Add, bit, 32 * position);
    result = builder.select(isNonZero(builder, word), lane, result);
  }
  return result;
}

NodeId readers::vote(Builder &builder, NodeId predicate, bool needsAll) {
  return builder.reduce({needsAll ? Opcode::And : Opcode::Or},
                        isNonZero(builder, predicate));
}

NodeId readers::shuffle(Builder &builder, program::ShuffleKind kind,
                        NodeId value, NodeId amount) {
  return builder.add(Opcode::Shuffle, builder.getWidth(value),
                     {value, builder.resize(amount, 32, /*isSigned=*/false)},
                     llvm::to_underlying(kind));
}

NodeId readers::leaveUndefinedIf(Builder &builder, NodeId isUndefined,
                                 NodeId value) {
  if (builder.getLiteral(isUndefined) == 0)
    return value;
  NodeId any = builder.add(Opcode::Unknown, builder.getWidth(value), {});
  return builder.select(builder.invert(isUndefined), value, any);
}

NodeId readers::blend(Builder &builder, ArrayRef<NodeId> inputs) {
  return builder.add(Opcode::Opaque, 64, inputs, program::partialFunction);
}

static NodeId getAnyLane(Builder &builder) {
  return builder.binary(Opcode::RemU, builder.add(Opcode::Unknown, 32, {}),
                        builder.position(program::Position::SubgroupSize));
}

NodeId readers::takeFromAnyLane(Builder &builder, NodeId value) {
  return shuffle(builder, program::ShuffleKind::Index, value,
                 getAnyLane(builder));
}

NodeId readers::broadcast(Builder &builder, NodeId value, NodeId lane) {
  lane = builder.resize(lane, 32, /*isSigned=*/false);
  if (!builder.getConstant(lane)) {
    NodeId agrees = builder.binary(
        Opcode::Equal, lane, builder.add(Opcode::BroadcastFirst, 32, lane));
    lane = builder.select(agrees, lane, getAnyLane(builder));
  }
  return shuffle(builder, program::ShuffleKind::Index, value, lane);
}

NodeId readers::broadcastInQuad(Builder &builder, NodeId value, NodeId index) {
  NodeId first = combineWith(builder, Opcode::And,
                             builder.position(program::Position::Lane), ~3U);
  index = leaveUndefinedIf(
      builder, builder.invert(combineWith(builder, Opcode::LessU, index, 4)),
      index);
  return shuffle(builder, program::ShuffleKind::Index, value,
                 combine(builder, Opcode::Add, first, index));
}

NodeId readers::rotateWithin(Builder &builder, NodeId value, NodeId amount,
                             NodeId width) {
  NodeId lane = builder.position(Position::Lane);
  NodeId mask =
      combineWith(builder, Opcode::Sub, resizeLike(builder, lane, width), 1);
  NodeId first = builder.binary(Opcode::And, lane, builder.invert(mask));
  NodeId offset = builder.binary(
      Opcode::And, combine(builder, Opcode::Add, lane, amount), mask);
  return shuffle(builder, program::ShuffleKind::Index, value,
                 builder.binary(Opcode::Or, first, offset));
}

void readers::claimLanes(Builder &builder, program::LaneClaim claim,
                         NodeId lanes) {
  builder.add(Opcode::ClaimLanes, 0,
              builder.resize(lanes, 32, /*isSigned=*/false),
              llvm::to_underlying(claim));
}

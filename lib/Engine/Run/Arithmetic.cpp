//===- Arithmetic.cpp - Operations on numbers of a fixed width ------------===//

#include "Engine/Policy.h"
#include "Interpreter.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::HostValue;
using program::Position;
using Kind = Symbol::Kind;

/// Numbers are kept signed, so that adding the bits of -1 subtracts one.
static int64_t toNumber(uint64_t bits, unsigned width) {
  return width == 1 ? static_cast<int64_t>(bits & 1)
                    : llvm::SignExtend64(bits, width);
}

static bool isFollowed(int64_t number) {
  return number >= -largestNumber && number <= largestNumber;
}

static bool isMinimum(Opcode opcode) {
  return opcode == Opcode::MinU || opcode == Opcode::MinS;
}

Expr Interpreter::getHostValue(program::HostValueId id) {
  const HostValue &host = program.hostValues[id];
  auto stated = trace.dispatch.hostValues.find(id);
  if (stated == trace.dispatch.hostValues.end() ||
      !isFollowed(stated->second.low) || !isFollowed(stated->second.high)) {
    bool isScalar = host.kind == HostValue::Kind::Scalar;
    return algebra.getSymbol(
        Kind::Host, id, {}, getRangeOfType(survey, id),
        {Level::Dispatch, FromHost, 0, /*readsSize=*/!isScalar},
        policy::typicalSize);
  }
  Range range = stated->second;
  if (range.isPoint())
    return range.low;
  return algebra.getSymbol(Kind::Host, id, {}, {range.low, range.high},
                           {Level::Dispatch, FromRange});
}

Expr Interpreter::getPosition(Position position) {
  auto getAxis = [&](Position first) {
    return static_cast<unsigned>(position) - static_cast<unsigned>(first);
  };
  auto getUnknown = [&](int64_t low, Level level) {
    return algebra.getSymbol(Kind::Unknown, static_cast<int64_t>(position), {},
                             {low, UINT16_MAX}, {level, FromUnknown});
  };
  auto getIndices = [&] {
    return lanes.generate([](unsigned lane) { return lane; });
  };
  const auto &size = trace.dispatch.workgroupSize;
  switch (position) {
  case Position::LocalX:
  case Position::LocalY:
  case Position::LocalZ:
    return size ? trace.getLocalId(getAxis(Position::LocalX))
                : getUnknown(0, Level::Lane);
  case Position::GroupX:
  case Position::GroupY:
  case Position::GroupZ:
    return trace.getGroup(getAxis(Position::GroupX));
  case Position::GroupCountX:
  case Position::GroupCountY:
  case Position::GroupCountZ:
    return trace.getGroupCount(getAxis(Position::GroupCountX));
  case Position::SizeX:
  case Position::SizeY:
  case Position::SizeZ:
    return size ? (*size)[getAxis(Position::SizeX)]
                : getUnknown(1, Level::Dispatch);
  case Position::Subgroup:
    return size ? lanes.divide(getIndices(), trace.getSubgroupSize())
                : getUnknown(0, Level::Lane);
  case Position::SubgroupCount:
    return size ? Expr(static_cast<int64_t>(
                      llvm::divideCeil(lanes.size(), trace.getSubgroupSize())))
                : getUnknown(1, Level::Dispatch);
  case Position::SubgroupSize:
    return trace.getSubgroupSize();
  case Position::Lane:
    return getLaneIds();
  }
  llvm_unreachable("unknown position");
}

Expr Interpreter::runLeaf(NodeId id) {
  const Node &node = program[id];
  switch (node.opcode) {
  case Opcode::Constant:
    if (int64_t number =
            node.isIndex ? node.datum : toNumber(node.datum, node.width);
        isFollowed(number))
      return number;
    if (node.isIndex)
      return toNumber(node.datum, node.width);
    return algebra.getSymbol(Kind::Opaque, node.datum, {}, {},
                             {Level::Dispatch, FromUnknown});
  case Opcode::Default:
    return runLeaf(node.operands.front());
  case Opcode::Position:
    return getPosition(static_cast<Position>(node.datum));
  case Opcode::HostValue:
    return getHostValue(node.datum);
  default:
    return trace.getUndefined(id);
  }
}

/// The result of `node`, bit by bit: a number if the operands are, and
/// otherwise a symbol of which little is known.
Expr Interpreter::getBits(const Node &node, Expr left, Expr right,
                          Guard guard) {
  unsigned width = program[node.operands.front()].width;
  if (left.isConcrete() && right.isConcrete()) {
    bool isKnown = true, isKnownInAll = true;
    auto compute = [&](unsigned lane) -> int64_t {
      std::optional<uint64_t> bits =
          program::fold(node.opcode, node.width, width,
                        left.rest[lane] & llvm::maxUIntN(width),
                        right.rest[lane] & llvm::maxUIntN(width));
      if (bits && isFollowed(toNumber(*bits, node.width)))
        return toNumber(*bits, node.width);
      isKnownInAll = false;
      isKnown &=
          !guard.mask[lane] && !(left.isConstant() && right.isConstant());
      return 0;
    };
    if (left.isConstant() && right.isConstant()) {
      if (int64_t number = compute(0); isKnown)
        return number;
    } else {
      std::tuple key(static_cast<int>(node.opcode) << 8 | int(width),
                     left.rest.shape, left.rest.offset, right.rest.shape,
                     right.rest.offset);
      if (auto known = folded.find(key); known != folded.end())
        return known->second;
      Expr result = lanes.generate(compute);
      if (isKnownInAll)
        folded[key] = result;
      if (isKnown)
        return result;
    }
  }

  LaneRange range = Algebra::getRangeOfWidth(node.width);
  Range first = algebra.getRange(left), second = algebra.getRange(right);
  int64_t most = range.high.offset;
  if (node.opcode == Opcode::And)
    most = std::min({most, first.low < 0 ? most : first.high,
                     second.low < 0 ? most : second.high});
  else if ((node.opcode == Opcode::Or || node.opcode == Opcode::Xor) &&
           first.low >= 0 && second.low >= 0)
    most = std::min<uint64_t>(
        most, llvm::NextPowerOf2(std::max(first.high, second.high)) - 1);
  else if (node.opcode == Opcode::ShrU && first.low >= 0 && second.low >= 0 &&
           second.high < width)
    most = std::min(most, first.high);
  else if (node.opcode == Opcode::CountOnes && first.low >= 0)
    most = std::min<int64_t>(width, llvm::bit_width<uint64_t>(first.high));
  else if (llvm::is_contained({Opcode::CountOnes, Opcode::CountLeadingZeros,
                               Opcode::CountTrailingZeros},
                              node.opcode))
    most = width;
  return algebra.getSymbol(Kind::Bits, static_cast<int64_t>(node.opcode),
                           {left, right, node.width, width}, {0, most});
}

/// Puts `x` in place of `x / n * n + x % n`.
static Expr joinDigits(Algebra &algebra, Expr sum) {
  for (const Term &term : sum.getTerms()) {
    for (Expr rest : term.symbol->getFactors()) {
      const Symbol &symbol = *rest.getSymbol();
      if (symbol.kind != Kind::Remainder || symbol.operands[1].isConstant())
        continue;
      Expr dividend = symbol.operands[0], divisor = symbol.operands[1];
      Expr weight = algebra.factorOut(sum, symbol).first;
      for (Expr whole : algebra.getQuotientsOf(symbol)) {
        Expr parts = algebra.multiply(
            algebra.add(rest, algebra.multiply(whole, divisor)), weight);
        if (llvm::all_of(parts.getTerms(), [&](const Term &part) {
              return llvm::is_contained(sum.getTerms(), part);
            }))
          return joinDigits(algebra,
                            algebra.add(algebra.subtract(sum, parts),
                                        algebra.multiply(dividend, weight)));
      }
    }
  }
  return sum;
}

/// It sees one quotient in `x / 64 + (x % 64 != 0 ? 1 : 0)`.
Expr Interpreter::add(Expr left, Expr right) {
  for (auto [whole, carry] : {std::pair(left, right), std::pair(right, left)}) {
    auto [test, holds] = Algebra::getLiteral(carry);
    const Symbol *rest = test && !holds && test->kind == Kind::IsZero
                             ? test->operands[0].getSymbol()
                             : nullptr;
    if (!rest || rest->kind != Kind::Remainder)
      continue;
    Expr dividend = rest->operands[0], divisor = rest->operands[1];
    if (Expr others =
            algebra.subtract(whole, algebra.quotient(dividend, divisor));
        others.getTerms().size() < whole.getTerms().size())
      return algebra.add(
          others,
          algebra.quotient(algebra.add(dividend, divisor).plus(-1), divisor));
  }
  return joinDigits(algebra, algebra.add(left, right));
}

/// Puts `x / n * n` in place of `x - x % n`, if that is a multiple of the whole
/// `difference`.
static Expr dropRemainder(Algebra &algebra, Expr difference,
                          const Symbol &remainder) {
  auto [weight, whole] = algebra.factorOut(difference, remainder);
  Expr dividend = remainder.operands[0], divisor = remainder.operands[1];
  weight = algebra.multiply(weight, -1);
  if (whole != algebra.multiply(dividend, weight))
    return difference;
  return algebra.multiply(
      algebra.multiply(algebra.quotient(dividend, divisor), divisor), weight);
}

/// It sees a remainder in `x - x / n * n`, and a multiple of `n` in
/// `x - x % n`.
Expr Interpreter::subtract(Expr left, Expr right) {
  if (const Symbol *rest = right.getSymbol();
      rest && rest->kind == Kind::Remainder && rest->operands[1].isConstant() &&
      right == algebra.remainder(left, rest->operands[1]))
    return algebra.multiply(algebra.quotient(left, rest->operands[1]),
                            rest->operands[1]);
  Expr difference = algebra.subtract(left, right);
  for (const Term &term : right.getTerms()) {
    for (const Expr &factor : term.symbol->getFactors()) {
      const Symbol &symbol = *factor.getSymbol();
      if (symbol.kind == Kind::Remainder)
        difference = dropRemainder(algebra, difference, symbol);
      if (symbol.kind != Kind::Quotient)
        continue;
      for (Expr divisor :
           {symbol.operands[1], algebra.factorOut(right, symbol).first})
        if (divisor.isUniform() && algebra.getRange(divisor).low >= 0 &&
            right == algebra.multiply(algebra.quotient(left, divisor), divisor))
          return algebra.remainder(left, divisor);
    }
  }
  return difference;
}

/// Two to the `exponent`, if the host settles that.
std::optional<Expr> Interpreter::getPower(Expr exponent, unsigned width,
                                          Guard guard) {
  Range range = algebra.getRange(exponent);
  if (width != 32 || exponent.isConcrete() || range.low < 0 || range.low > 31 ||
      !Prover::isSettledByHost(exponent) || (range.high > 31 && !mayAssume()))
    return std::nullopt;
  if (range.high > 31)
    assume(exponent.plus(-31), guard);
  return algebra.getSymbol(Kind::Power, 0, exponent,
                           {int64_t(1) << range.low,
                            int64_t(1) << std::min<int64_t>(range.high, 31)},
                           {}, policy::typicalSize);
}

Expr Interpreter::shift(const Node &node, Expr left, Expr right, Guard guard) {
  right = read(right, program[node.operands[1]].width, false, guard);
  Range amounts = algebra.getRange(right, guard.mask);
  // A word of data that is taken apart may well have its highest bit set.
  if (node.opcode == Opcode::ShrU && left.dependsOn(FromData) &&
      left.getSymbol())
    left = algebra.wrap(left, node.width, /*isSigned=*/false);
  else if (node.opcode != Opcode::Shl)
    left = readOperand(node.operands[0], left, isSigned(node.opcode), guard);
  if (std::optional<Expr> power = getPower(right, node.width, guard))
    return node.opcode == Opcode::Shl ? algebra.multiply(left, *power)
                                      : algebra.quotient(left, *power);
  if (right.isConcrete() && amounts.high >= node.width &&
      survey.countsLanes(node.operands[1])) {
    Expr bits = getBits(node, left, right, guard);
    Event &event = record(Event::Kind::Shift, current, guard,
                          algebra.less(node.width - 1, right));
    event.operands = keep(right);
    event.results = keep(bits);
    return bits;
  }
  if (!right.isConcrete() || amounts.high >= std::min<int>(node.width, 40) ||
      (node.opcode != Opcode::Shl && !right.isConstant()))
    return getBits(node, left, right, guard);
  Lanes power = lanes.map(right.rest, 0, [](int64_t amount, int64_t) {
    return int64_t(1) << std::clamp<int64_t>(amount, 0, 40);
  });
  if (node.opcode != Opcode::Shl)
    return algebra.quotient(left, power);
  if (!isFollowed(multiplyBounds(left.getMagnitude(), power.getHigh())))
    return getBits(node, left, right, guard);
  return algebra.multiply(left, power);
}

/// `value & (size - 1)` is below the size, and is the remainder if the size is
/// a power of two.
Expr Interpreter::maskByHost(const Node &node, Expr value, Expr mask,
                             Guard guard) {
  Expr size = mask.plus(1), bits = getBits(node, value, mask, guard);
  if (value == size || !isAtLeastOne(size, guard))
    return bits;
  auto isShown = [&](Expr left, Expr right) {
    return trace.guards.decide(guard, algebra.isZero(getBits(node, left, right,
                                                             guard))) == true;
  };
  if (size.getSymbol()->kind == Kind::Power || isShown(size, mask) ||
      isShown(mask, size))
    return algebra.remainder(value, size);
  if (!mayAssume() || size.getSymbol()->kind != Kind::Host ||
      value.dependsOn(~(FromGroup | FromCounter | FromHost)) ||
      value.isOfHost())
    return algebra.minimum(bits, mask);
  // Ids are split into a butterfly's blocks only by a power of two.
  assume(algebra.remainder(int64_t(1) << 31, size), guard);
  return algebra.remainder(value, size);
}

Expr Interpreter::combineBits(const Node &node, Expr left, Expr right,
                              Guard guard) {
  if (node.width == 1)
    return node.opcode == Opcode::And ? algebra.both(left, right)
           : node.opcode == Opcode::Or
               ? algebra.either(left, right)
               : algebra.negate(algebra.isZero(algebra.subtract(left, right)));
  if (left.isConcrete() && !right.isConcrete())
    std::swap(left, right);
  if (right == 0)
    return node.opcode == Opcode::And ? right : left;
  if (right == -1 && node.opcode != Opcode::Or)
    return node.opcode == Opcode::And ? left : algebra.subtract(-1, left);
  if (node.opcode == Opcode::Xor && right == 1 &&
      algebra.getRange(left) == Range{0, 1})
    return algebra.negate(left);
  if (node.opcode == Opcode::And && right.isConstant()) {
    // A run of ones cuts out a digit.
    int64_t bits = right.rest.offset, lowest = bits & -bits;
    if (bits + lowest == 0)
      return algebra.multiply(algebra.quotient(left, lowest), lowest);
    if (bits > 0 && llvm::isPowerOf2_64(bits + lowest))
      return algebra.multiply(algebra.remainder(algebra.quotient(left, lowest),
                                                (bits + lowest) / lowest),
                              lowest);
  }
  for (auto [value, mask] : {std::pair(left, right), std::pair(right, left)})
    if (node.opcode == Opcode::And && mask.plus(1).getSymbol() &&
        Prover::isSettledByHost(mask) && node.width == 32 &&
        algebra.getRange(mask).high <= UINT32_MAX)
      return maskByHost(node, value, mask, guard);
  // Symbols that are multiples of a larger power of two are left alone.
  for (auto [high, low] : {std::pair(left, right), std::pair(right, left)}) {
    Range range = algebra.getRange(low, guard.mask);
    if (left.isConcrete() || range.low < 0 || !isFollowed(range.high))
      continue;
    auto power = static_cast<int64_t>(llvm::NextPowerOf2(range.high));
    auto [upper, lower] = algebra.factorOut(high, power);
    if (!lower.isConcrete() || (lower != 0 && !low.isConcrete()))
      continue;
    if (node.opcode == Opcode::And)
      return lower == 0 ? 0 : getBits(node, lower, low, guard);
    return algebra.add(algebra.multiply(upper, power),
                       lower == 0 ? low : getBits(node, lower, low, guard));
  }
  return getBits(node, left, right, guard);
}

/// An unsigned or bitwise op gives the `index` -1 as 4294967295, which would
/// look like an overflow. Such an op cannot outgrow its operands, so if they
/// fit with a sign, the result is read with one.
Expr Interpreter::restoreSign(const Node &node, Expr result, Guard guard) {
  if (!node.isIndex || result.getTypical() <= INT32_MAX ||
      !llvm::is_contained({Opcode::DivU, Opcode::RemU, Opcode::MinU,
                           Opcode::MaxU, Opcode::ShrU, Opcode::ShrS,
                           Opcode::And, Opcode::Or, Opcode::Xor},
                          node.opcode))
    return result;
  bool fits = llvm::all_of(node.operands, [&](NodeId operand) {
    return algebra.getRange(values[operand], guard.mask).high <= INT32_MAX;
  });
  return fits ? read(result, node.width, /*isSigned=*/true, guard) : result;
}

Expr Interpreter::runOpaque(const Node &node, Guard guard) {
  Expr value = algebra.getSymbol(Kind::Opaque, node.datum, getOperands(node),
                                 Algebra::getRangeOfWidth(node.width),
                                 {Level::Dispatch, FromUnknown});
  floats.addResult(node, value);
  std::optional<Floats::Result> result =
      mayAssume() ? floats.explain(node, value, guard) : std::nullopt;
  if (!result)
    return value;
  for (Expr premise : result->premises)
    assume(premise, guard);
  return result->value;
}

Expr Interpreter::runArithmetic(NodeId id, Guard guard) {
  const Node &node = program[id];
  if (const Divider *divider = survey.getDivider(id))
    return runDivider(id, *divider, guard);
  Expr left = trace.guards.refine(guard, values[node.operands.front()]);
  Expr right = node.operands.size() > 1
                   ? trace.guards.refine(guard, values[node.operands[1]])
                   : Expr();
  for (NodeId operand : node.operands)
    if (program[operand].isIndex && values[operand].getTypical() > INT32_MAX &&
        readsHighBits(program, node))
      record(Event::Kind::WideIndex, operand, guard, values[operand]).operands =
          keep(Expr(isSigned(node.opcode) ? int64_t(INT32_MAX) : UINT32_MAX));
  auto readBoth = [&] {
    left = readOperand(node.operands[0], left, isSigned(node.opcode), guard);
    right = readOperand(node.operands[1], right, isSigned(node.opcode), guard);
  };

  auto respellIf = [&](Expr condition, Expr side) {
    return condition.getTraits().wraps
               ? trace.respell(side, node.width,
                               trace.guards.assume(guard, condition))
               : side;
  };
  switch (node.opcode) {
  case Opcode::Add:
  case Opcode::Sub:
    if (node.width == 1 ||
        !isFollowed(left.getMagnitude() + right.getMagnitude()))
      return getBits(node, left, right, guard);
    return node.opcode == Opcode::Add ? add(left, right)
                                      : subtract(left, right);
  case Opcode::Mul:
    if (node.width == 1 ||
        !isFollowed(multiplyBounds(left.getMagnitude(), right.getMagnitude())))
      return getBits(node, left, right, guard);
    return algebra.multiply(left, right);
  case Opcode::DivU:
  case Opcode::DivS:
  case Opcode::RemU:
  case Opcode::RemS:
  case Opcode::ModS:
    readBoth();
    return runDivision(id, left, right, guard);
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor:
    return combineBits(node, left, right, guard);
  case Opcode::Shl:
  case Opcode::ShrU:
  case Opcode::ShrS:
    return node.width == 1 ? left : shift(node, left, right, guard);
  case Opcode::MinU:
  case Opcode::MinS:
  case Opcode::MaxU:
  case Opcode::MaxS:
    if (node.width == 1)
      return getBits(node, left, right, guard);
    readBoth();
    if (std::optional<bool> isLess =
            trace.guards.decide(guard, algebra.less(left, right)))
      return *isLess == isMinimum(node.opcode) ? left : right;
    return isMinimum(node.opcode) ? algebra.minimum(left, right)
                                  : algebra.maximum(left, right);
  case Opcode::Equal:
  case Opcode::LessU:
  case Opcode::LessS:
    return compare(node, left, right, guard);
  case Opcode::Select:
    if (std::optional<bool> known = trace.guards.decide(guard, left))
      return values[node.operands[*known ? 1 : 2]];
    if (assumeDefined(node, guard))
      return right;
    return algebra.choose(
        left, respellIf(left, right),
        respellIf(algebra.negate(left), values[node.operands[2]]));
  case Opcode::ExtendU:
  case Opcode::ExtendS:
    return readOperand(node.operands[0], left, isSigned(node.opcode), guard);
  case Opcode::Truncate:
    if (node.width == 1)
      return algebra.remainder(left, 2);
    if (node.isIndex || policy::isMeantToFit(left, node.width, true))
      return left;
    return algebra.wrap(left, node.width, left.isConcrete());
  default:
    return getBits(node, left, 0, guard);
  }
}

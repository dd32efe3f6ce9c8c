//===- Computations.cpp - WGSL's operators and functions of values --------===//
//
// Integers and booleans are followed exactly, with the results that WGSL gives
// where other languages leave them undefined. Floats only have ranges.
//
//===----------------------------------------------------------------------===//

#include "EntryReader.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/xxhash.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using llvm::ArrayRef;
using program::FloatFunction;
using program::Opcode;
using program::Reduction;
using program::ShuffleKind;
using readers::combine;
using readers::combineAll;
using readers::combineWith;
using readers::Comparison;
using Kind = Expression::Kind;

namespace {
/// One operation on values that are already in the program.
class Computation {
public:
  Computation(program::Builder &builder, const Expression &operation,
              const readers::DataType &result, ArrayRef<Scalars> operands)
      : builder(builder), operation(operation), result(result),
        operands(operands),
        scalar(operation.operands.empty()
                   ? ScalarType::None
                   : operation.operands.front()->type->scalar) {}

  Scalars run();

private:
  Opcode choose(Opcode ifSigned, Opcode ifUnsigned) const {
    return isSigned(scalar) ? ifSigned : ifUnsigned;
  }
  int64_t getFunction() const;
  std::optional<FloatFunction> getFloatFunction() const;
  Scalars getInputs() const;
  NodeId getOpaque(ArrayRef<NodeId> inputs);

  // These give one component of the result, from those of the operands.
  NodeId applyToComponent(ArrayRef<NodeId> in);
  NodeId convert(NodeId value);
  NodeId getDivisor(NodeId divisor);
  NodeId applyBinary(NodeId left, NodeId right);
  NodeId applyInteger(ArrayRef<NodeId> in);
  NodeId applyToField(ArrayRef<NodeId> in);
  NodeId applySubgroup(ArrayRef<NodeId> in);
  NodeId reduce(Opcode combiner, NodeId value,
                Reduction::Kind kind = Reduction::Kind::Whole);

  std::optional<Scalars> applyToWhole();
  Scalars unpackBytes(NodeId word);
  Scalars packBytes();
  NodeId dot(ArrayRef<NodeId> left, ArrayRef<NodeId> right);

  program::Builder &builder;
  const Expression &operation;
  const readers::DataType &result;
  ArrayRef<Scalars> operands;
  /// That of the first operand.
  ScalarType scalar;
};
} // namespace

/// A number below 2^48 that tells this function from the others.
int64_t Computation::getFunction() const {
  uint64_t name = llvm::xxh3_64bits(operation.name) >> 24;
  return (name << 8) | (llvm::to_underlying(scalar) << 4) |
         llvm::to_underlying(operation.type->scalar);
}

Scalars Computation::getInputs() const {
  Scalars inputs;
  for (const Scalars &operand : operands)
    inputs.append(operand);
  return inputs;
}

std::optional<FloatFunction> Computation::getFloatFunction() const {
  if (operation.kind == Kind::Convert) {
    ScalarType target = operation.type->scalar;
    if (target == ScalarType::Bool)
      return std::nullopt;
    if (!isFloat(scalar))
      return isSigned(scalar) ? FloatFunction::FromSigned
                              : FloatFunction::FromUnsigned;
    return isFloat(target)    ? FloatFunction::Convert
           : isSigned(target) ? FloatFunction::ToSigned
                              : FloatFunction::ToUnsigned;
  }
  if (operation.kind == Kind::Unary)
    return FloatFunction::Negate;
  // A product with a matrix is a builtin that has its operator's name.
  if (operation.kind == Kind::BuiltinCall && operation.name == "*")
    return std::nullopt;
  return llvm::StringSwitch<std::optional<FloatFunction>>(operation.name)
      .Case("+", FloatFunction::Add)
      .Case("-", FloatFunction::Sub)
      .Case("*", FloatFunction::Mul)
      .Case("/", FloatFunction::Div)
      .Case("==", FloatFunction::Equal)
      .Case("!=", FloatFunction::Unequal)
      .Case("<", FloatFunction::Less)
      .Case("<=", FloatFunction::LessOrEqual)
      .Case(">", FloatFunction::Greater)
      .Case(">=", FloatFunction::GreaterOrEqual)
      .Case("fma", FloatFunction::MulAdd)
      .Case("abs", FloatFunction::Abs)
      .Case("min", FloatFunction::Min)
      .Case("max", FloatFunction::Max)
      .Case("clamp", FloatFunction::Clamp)
      .Case("saturate", FloatFunction::Saturate)
      .Case("floor", FloatFunction::Floor)
      .Case("ceil", FloatFunction::Ceil)
      .Case("trunc", FloatFunction::Truncate)
      .Case("round", FloatFunction::Round)
      .Case("fract", FloatFunction::Fract)
      .Case("step", FloatFunction::Step)
      .Default(std::nullopt);
}

NodeId Computation::getOpaque(ArrayRef<NodeId> inputs) {
  if (std::optional<FloatFunction> known = getFloatFunction())
    return builder.addFloat({*known, /*assumesNumbers=*/true},
                            result.widths.front(), inputs, getFunction());
  return builder.add(Opcode::Opaque, result.widths.front(), inputs,
                     getFunction());
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

NodeId Computation::convert(NodeId value) {
  ScalarType target = operation.type->scalar;
  if (isFloat(scalar) || isFloat(target))
    return getOpaque(value);
  if (target == ScalarType::Bool)
    return readers::isNonZero(builder, value);
  return builder.resize(value, getWidth(target), isSigned(scalar));
}

/// At run time `x / 0` is `x` and `x % 0` is 0, just as for a divisor of 1. A
/// constant or an override that is zero is an error, so it stays as it is.
NodeId Computation::getDivisor(NodeId divisor) {
  if (operation.operands.back()->isConstant())
    return divisor;
  NodeId one = builder.constant(1, builder.getWidth(divisor));
  if (!isSigned(scalar))
    return builder.binary(Opcode::MaxU, divisor, one);
  return builder.select(combineWith(builder, Opcode::Equal, divisor, 0), one,
                        divisor);
}

NodeId Computation::applyBinary(NodeId left, NodeId right) {
  auto apply = [&](Opcode opcode, NodeId second) {
    return combine(builder, opcode, left, second);
  };
  auto getAmount = [&] {
    return combineWith(builder, Opcode::And, right, getWidth(scalar) - 1);
  };
  auto compare = [&](Comparison comparison) {
    return readers::compare(builder, comparison, left, right, isSigned(scalar));
  };
  switch (operation.op) {
  case Operator::Negate:
    return readers::negate(builder, left);
  case Operator::Not:
    return builder.invert(left);
  case Operator::Add:
    return apply(Opcode::Add, right);
  case Operator::Subtract:
    return apply(Opcode::Sub, right);
  case Operator::Multiply:
    return apply(Opcode::Mul, right);
  case Operator::Divide:
    return apply(choose(Opcode::DivS, Opcode::DivU), getDivisor(right));
  case Operator::Remainder:
    return apply(choose(Opcode::RemS, Opcode::RemU), getDivisor(right));
  case Operator::And:
    return apply(Opcode::And, right);
  case Operator::Or:
    return apply(Opcode::Or, right);
  case Operator::Xor:
    return apply(Opcode::Xor, right);
  case Operator::ShiftLeft:
    return apply(Opcode::Shl, getAmount());
  case Operator::ShiftRight:
    return apply(choose(Opcode::ShrS, Opcode::ShrU), getAmount());
  case Operator::Equal:
    return compare(Comparison::Equal);
  case Operator::NotEqual:
    return compare(Comparison::NotEqual);
  case Operator::Less:
    return compare(Comparison::Less);
  case Operator::LessOrEqual:
    return compare(Comparison::LessOrEqual);
  case Operator::Greater:
    return compare(Comparison::Greater);
  case Operator::GreaterOrEqual:
    return compare(Comparison::GreaterOrEqual);
  }
  llvm_unreachable("unknown operator");
}

//===----------------------------------------------------------------------===//
// Builtins of one component
//===----------------------------------------------------------------------===//

/// `extractBits` and `insertBits` cut their field off at the end of the value.
NodeId Computation::applyToField(ArrayRef<NodeId> in) {
  NodeId width = builder.constant(getWidth(scalar));
  NodeId offset = builder.binary(Opcode::MinU, in[in.size() - 2], width);
  NodeId count = builder.binary(Opcode::MinU, in.back(),
                                builder.binary(Opcode::Sub, width, offset));
  if (operation.builtin == Builtin::InsertBits)
    return readers::insertBits(builder, in[0], in[1], offset, count);
  return readers::extractBits(builder, in[0], offset, count, isSigned(scalar));
}

NodeId Computation::applyInteger(ArrayRef<NodeId> in) {
  auto applyUnary = [&](Opcode opcode) {
    return builder.add(opcode, getWidth(scalar), in[0]);
  };
  switch (operation.builtin) {
  case Builtin::Abs:
    return isSigned(scalar) ? readers::absolute(builder, in[0]) : in[0];
  case Builtin::Sign:
    return readers::signOf(builder, in[0]);
  case Builtin::Min:
    return builder.binary(choose(Opcode::MinS, Opcode::MinU), in[0], in[1]);
  case Builtin::Max:
    return builder.binary(choose(Opcode::MaxS, Opcode::MaxU), in[0], in[1]);
  case Builtin::Clamp:
    return readers::clamp(builder, in[0], in[1], in[2], isSigned(scalar));
  case Builtin::CountOneBits:
    return applyUnary(Opcode::CountOnes);
  case Builtin::CountLeadingZeros:
    return applyUnary(Opcode::CountLeadingZeros);
  case Builtin::CountTrailingZeros:
    return applyUnary(Opcode::CountTrailingZeros);
  case Builtin::ReverseBits:
    return applyUnary(Opcode::ReverseBits);
  case Builtin::FirstLeadingBit:
    return readers::findHighestBit(builder, in[0], isSigned(scalar));
  case Builtin::FirstTrailingBit:
    return readers::findLowestBit(builder, in[0]);
  default:
    return applyToField(in);
  }
}

NodeId Computation::reduce(Opcode combiner, NodeId value,
                           Reduction::Kind kind) {
  return builder.reduce({isFloat(scalar) ? Opcode::Opaque : combiner, kind},
                        value);
}

NodeId Computation::applySubgroup(ArrayRef<NodeId> in) {
  auto shuffle = [&](ShuffleKind kind, NodeId amount) {
    return readers::shuffle(builder, kind, in[0], amount);
  };
  switch (operation.builtin) {
  case Builtin::SubgroupBroadcastFirst:
    return builder.add(Opcode::BroadcastFirst, getWidth(scalar), in[0]);
  case Builtin::SubgroupShuffle:
    return shuffle(ShuffleKind::Index, in[1]);
  case Builtin::SubgroupShuffleXor:
    return shuffle(ShuffleKind::Xor, in[1]);
  case Builtin::SubgroupShuffleUp:
    return shuffle(ShuffleKind::Up, in[1]);
  case Builtin::SubgroupShuffleDown:
    return shuffle(ShuffleKind::Down, in[1]);
  case Builtin::QuadBroadcast:
    return readers::broadcastInQuad(builder, in[0], in[1]);
  case Builtin::QuadSwapX:
    return shuffle(ShuffleKind::Xor, builder.constant(1));
  case Builtin::QuadSwapY:
    return shuffle(ShuffleKind::Xor, builder.constant(2));
  case Builtin::QuadSwapDiagonal:
    return shuffle(ShuffleKind::Xor, builder.constant(3));
  case Builtin::SubgroupAdd:
    return reduce(Opcode::Add, in[0]);
  case Builtin::SubgroupInclusiveAdd:
    return reduce(Opcode::Add, in[0], Reduction::Kind::InclusiveScan);
  case Builtin::SubgroupExclusiveAdd:
    return reduce(Opcode::Add, in[0], Reduction::Kind::ExclusiveScan);
  case Builtin::SubgroupMul:
    return reduce(Opcode::Mul, in[0]);
  case Builtin::SubgroupInclusiveMul:
    return reduce(Opcode::Mul, in[0], Reduction::Kind::InclusiveScan);
  case Builtin::SubgroupExclusiveMul:
    return reduce(Opcode::Mul, in[0], Reduction::Kind::ExclusiveScan);
  case Builtin::SubgroupMin:
    return reduce(choose(Opcode::MinS, Opcode::MinU), in[0]);
  case Builtin::SubgroupMax:
    return reduce(choose(Opcode::MaxS, Opcode::MaxU), in[0]);
  case Builtin::SubgroupAnd:
    return reduce(Opcode::And, in[0]);
  case Builtin::SubgroupOr:
    return reduce(Opcode::Or, in[0]);
  default:
    return reduce(Opcode::Xor, in[0]);
  }
}

NodeId Computation::applyToComponent(ArrayRef<NodeId> in) {
  bool isCall = operation.kind == Kind::BuiltinCall;
  if (operation.kind == Kind::Splat)
    return in[0];
  if (operation.kind == Kind::Convert)
    return convert(in[0]);
  if (isCall && operation.builtin == Builtin::Select)
    return builder.select(in[2], in[1], in[0]);
  if (isCall && operation.builtin >= Builtin::SubgroupElect)
    return applySubgroup(in);
  if (isFloat(scalar))
    return getOpaque(in);
  return isCall ? applyInteger(in) : applyBinary(in.front(), in.back());
}

//===----------------------------------------------------------------------===//
// Builtins of whole vectors
//===----------------------------------------------------------------------===//

Scalars Computation::unpackBytes(NodeId word) {
  Scalars bytes = readers::repack(builder, word, 8);
  for (NodeId &byte : bytes)
    byte = builder.resize(byte, 32, result.isSigned);
  return bytes;
}

Scalars Computation::packBytes() {
  Scalars bytes = operands.front();
  for (NodeId &byte : bytes) {
    if (operation.builtin == Builtin::Pack4x8Clamp)
      byte = isSigned(scalar)
                 ? readers::clamp(builder, byte, builder.constant(INT8_MIN),
                                  builder.constant(INT8_MAX), /*isSigned=*/true)
                 : combineWith(builder, Opcode::MinU, byte, UINT8_MAX);
    byte = builder.resize(byte, 8, /*isSigned=*/false);
  }
  return readers::repack(builder, bytes, 32);
}

NodeId Computation::dot(ArrayRef<NodeId> left, ArrayRef<NodeId> right) {
  Scalars products;
  for (auto [first, second] : llvm::zip(left, right))
    products.push_back(builder.binary(Opcode::Mul, first, second));
  return combineAll(builder, Opcode::Add, products);
}

/// Nothing for a builtin that works on each component alone.
std::optional<Scalars> Computation::applyToWhole() {
  switch (operation.builtin) {
  case Builtin::Dot:
    if (!isFloat(scalar))
      return Scalars{dot(operands[0], operands[1])};
    [[fallthrough]];
  case Builtin::Opaque:
    if (getFloatFunction())
      return std::nullopt;
    if (operation.name.starts_with("pack"))
      return readers::packFloats(builder, operands[0], getFunction());
    if (operation.name.starts_with("unpack"))
      return readers::unpackFloats(builder, operands[0].front(),
                                   result.widths.size(), getFunction());
    // The sizes tell `m * v` from `v * m`.
    return readers::getOpaque(
        builder, result,
        getFunction() ^ (operands.empty() ? 0 : operands[0].size() << 8),
        getInputs());
  case Builtin::SubgroupMatrixArithmetic:
    if (operation.name.starts_with("subgroupMatrixMultiply"))
      builder.cooperate(program::Scope::Subgroup);
    [[fallthrough]];
  case Builtin::Varying:
    return readers::getUnknown(builder, result, getInputs());
  case Builtin::Print:
    builder.add(Opcode::Use, 0, getInputs());
    return Scalars();
  case Builtin::All:
    return Scalars{combineAll(builder, Opcode::And, operands[0])};
  case Builtin::Any:
    return Scalars{combineAll(builder, Opcode::Or, operands[0])};
  case Builtin::Dot4x8Packed: {
    Scalars left = unpackBytes(operands[0].front());
    return Scalars{dot(left, unpackBytes(operands[1].front()))};
  }
  case Builtin::Pack4x8:
  case Builtin::Pack4x8Clamp:
    return packBytes();
  case Builtin::Unpack4x8:
    return unpackBytes(operands[0].front());
  case Builtin::SubgroupElect:
    return Scalars{builder.add(Opcode::Elect, 1, {})};
  case Builtin::SubgroupBallot:
    return readers::ballot(builder, operands[0].front());
  default:
    return std::nullopt;
  }
}

Scalars Computation::run() {
  Scalars scalars;
  switch (operation.kind) {
  case Kind::Swizzle:
    for (unsigned position : operation.positions)
      scalars.push_back(operands.front()[position]);
    return scalars;
  case Kind::Construct:
    return getInputs();
  case Kind::Bitcast:
    return readers::repack(builder, operands.front(), result.widths.front());
  case Kind::BuiltinCall:
    if (std::optional<Scalars> whole = applyToWhole())
      return std::move(*whole);
    break;
  default:
    break;
  }
  // A scalar operand, such as the lane of a shuffle, serves every component.
  for (size_t component = 0; component != result.widths.size(); ++component) {
    Scalars in;
    for (const Scalars &operand : operands)
      in.push_back(operand[component % operand.size()]);
    scalars.push_back(applyToComponent(in));
  }
  return scalars;
}

Scalars wgsl::applyOperation(program::Builder &builder,
                             const Expression &operation,
                             const readers::DataType &result,
                             ArrayRef<Scalars> operands) {
  return Computation(builder, operation, result, operands).run();
}

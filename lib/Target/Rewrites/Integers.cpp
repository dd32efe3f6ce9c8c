//===- Integers.cpp - Constants, index ops and integer arithmetic ---------===//
//
// Upstream fails on the index dialect and on most arithmetic with `i1`, and its
// bit counts are missing, or use instructions that Vulkan has only for 32 bits.
// Its `remsi` gives the most negative number a positive remainder.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Value lowerConstant(arith::ConstantOp op, Emitter &b) {
  DenseElementsAttr dense = getDenseElements(op.getValue());
  if (!dense)
    return b.constant(op.getValue());
  Values elements;
  for (Attribute element : dense.getValues<Attribute>())
    elements.push_back(b.constant(cast<TypedAttr>(element)));
  return b.assemble(op.getType(), elements);
}

/// `index.divs` is `arith.divsi`, and so on.
static Value lowerIndexOp(Operation *op, Emitter &b) {
  return TypeSwitch<Operation *, Value>(op)
      .Case<index::ConstantOp, index::BoolConstantOp>(
          [&](auto op) { return b.constant(op.getValueAttr()); })
      .Case([&](index::SizeOfOp) { return b.integer(indexBits); })
      .Case([&](index::CmpOp compare) {
        return b.compare(
            *arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred())),
            op->getOperand(0), op->getOperand(1));
      })
      .Default([&](Operation *) {
        StringAttr name =
            b.getStringAttr("arith." + op->getName().stripDialect() + "i");
        return b
            .OpBuilder::create(b.getLoc(), name, op->getOperands(),
                               op->getResultTypes())
            ->getResult(0);
      });
}

/// Counts bits one 32-bit word at a time.
static Value countBits(Operation *op, Emitter &b) {
  Value value = op->getOperand(0);
  Type type = value.getType(), word = b.getI32Type();
  unsigned bits = type.getIntOrFloatBitWidth(), wordBits = std::min(bits, 32u);
  auto count = [&](Value part) -> Value {
    if (isa<math::CtPopOp>(op))
      return b.emit<spirv::BitCountOp>(word, part);
    // Both searches give -1 for zero.
    if (isa<math::CountLeadingZerosOp>(op))
      return b.emit<arith::SubIOp>(b.integer(wordBits - 1),
                                   b.emit<spirv::GLFindUMsbOp>(word, part));
    return b.emit<arith::MinUIOp>(b.emit<spirv::GLFindILsbOp>(word, part),
                                  b.integer(wordBits));
  };
  Value first = count(b.resize(value, word));
  if (bits <= 32)
    return b.resize(first, type);

  Value second =
      count(b.resize(b.emit<arith::ShRUIOp>(value, b.integer(32, type)), word));
  if (isa<math::CountLeadingZerosOp>(op))
    std::swap(first, second);
  Value sum = b.add(first, second);
  if (!isa<math::CtPopOp>(op))
    sum = b.select(b.compare(IntPredicate::eq, first, 32), sum, first);
  return b.resize(sum, type);
}

/// `math.ipowi` and `math.fpowi`, by repeated squaring.
static Value raise(Operation *op, Emitter &b) {
  Value base = op->getOperand(0), exponent = op->getOperand(1);
  Type type = base.getType();
  bool isFloat = isa<FloatType>(type);
  auto times = [&](Value x, Value y) {
    return isFloat ? b.emit<arith::MulFOp>(x, y) : b.emit<arith::MulIOp>(x, y);
  };
  Value one = isFloat ? b.real(1, type) : b.integer(1, type);
  Value power = b.loop(
      {one, base, b.emit<math::AbsIOp>(exponent)},
      [&](ValueRange state) {
        return b.compare(IntPredicate::ne, state[2], 0);
      },
      [&](ValueRange state) {
        Value isOdd = b.resize(state[2], b.getI1Type());
        return Values{
            b.select(isOdd, times(state[0], state[1]), state[0]),
            times(state[1], state[1]),
            b.emit<arith::ShRUIOp>(state[2], b.integer(1, exponent.getType()))};
      })[0];
  Value inverse;
  if (isFloat) {
    inverse = b.emit<arith::DivFOp>(one, power);
  } else {
    Value isUnit = b.compare(IntPredicate::eq, b.emit<math::AbsIOp>(base), 1);
    inverse = b.select(isUnit, power, b.integer(0, type));
  }
  return b.select(b.compare(IntPredicate::slt, exponent, 0), inverse, power);
}

static bool isSigned(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return stringifyEnum(compare.getPredicate()).starts_with("s");
  return isa<arith::CeilDivSIOp, arith::DivSIOp, arith::FloorDivSIOp,
             arith::MaxSIOp, arith::MinSIOp, arith::MulSIExtendedOp,
             arith::RemSIOp, arith::ShRSIOp, arith::SIToFPOp>(op);
}

/// Whether `op` computes with `i1` as a number.
static bool computesWithBit(Operation *op) {
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return op->getResult(0).getType().isInteger(1);
  return op->getNumOperands() && op->getOperand(0).getType().isInteger(1) &&
         (isSigned(op) ||
          isa<arith::AddIOp, arith::CeilDivUIOp, arith::CmpIOp, arith::DivUIOp,
              arith::MaxUIOp, arith::MinUIOp, arith::MulIOp, arith::RemUIOp,
              arith::ShLIOp, arith::ShRUIOp, arith::SubIOp, math::AbsIOp>(op));
}

static Value computeWithWords(Operation *op, Emitter &b) {
  Values operands(op->getOperands());
  for (Value &operand : operands)
    if (operand.getType().isInteger(1))
      operand = b.resize(operand, b.getI32Type(), isSigned(op));
  Operation *wide = b.clone(*op);
  wide->setOperands(operands);
  Value result = wide->getResult(0);
  if (isa<arith::CmpIOp, arith::SIToFPOp>(op))
    return result;
  result.setType(b.getI32Type());
  return b.resize(result, b.getI1Type());
}

/// Vulkan leaves `OpSRem` undefined for negative operands.
static Value takeRemainder(arith::RemSIOp op, Emitter &b) {
  Value quotient = b.emit<arith::DivSIOp>(op.getLhs(), op.getRhs());
  return b.emit<arith::SubIOp>(op.getLhs(), b.multiply(quotient, op.getRhs()));
}

static bool multiplyExtended(Operation *op, Lowering &b) {
  Type type = op->getResult(0).getType(), word = b.getI32Type();
  if (getScalarBits(type) >= 32)
    return false;
  Value x = b.resize(op->getOperand(0), word, isSigned(op));
  Value product =
      b.multiply(x, b.resize(op->getOperand(1), word, isSigned(op)));
  Value high = b.emit<arith::ShRUIOp>(product, b.integer(getScalarBits(type)));
  return b.replace(op, {b.resize(product, type), b.resize(high, type)});
}

bool gpu_validation::rewriteInteger(Operation *op, Lowering &b) {
  auto resize = [&](bool isSigned) {
    return b.replace(
        op, b.resize(op->getOperand(0), op->getResult(0).getType(), isSigned));
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](arith::ConstantOp op) {
        return b.replace(op, lowerConstant(op, b));
      })
      .Case([&](ub::PoisonOp op) {
        return b.replace(op, b.emit<spirv::UndefOp>(op.getType()));
      })
      .Case<arith::IndexCastOp, index::CastSOp>(
          [&](auto) { return resize(true); })
      .Case<arith::IndexCastUIOp, index::CastUOp>(
          [&](auto) { return resize(false); })
      .Case<math::CountLeadingZerosOp, math::CountTrailingZerosOp,
            math::CtPopOp>(
          [&](auto) { return b.replace(op, countBits(op, b)); })
      .Case<math::FPowIOp, math::IPowIOp>(
          [&](auto) { return b.replace(op, raise(op, b)); })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(
          [&](auto) { return multiplyExtended(op, b); })
      .Case([&](arith::AddUIExtendedOp op) {
        Value sum = b.add(op.getLhs(), op.getRhs());
        return b.replace(op,
                         {sum, b.compare(IntPredicate::ult, sum, op.getLhs())});
      })
      .Default([&](Operation *) {
        if (isa<index::IndexDialect>(op->getDialect()))
          return b.replace(op, lowerIndexOp(op, b));
        if (isa<arith::BitcastOp>(op) &&
            op->getResult(0).getType().isInteger(1))
          return b.replace(op, op->getOperand(0));
        if (computesWithBit(op))
          return b.replace(op, computeWithWords(op, b));
        if (auto remainder = dyn_cast<arith::RemSIOp>(op))
          return b.replace(op, takeRemainder(remainder, b));
        return isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(
                   op) &&
               b.expand(op);
      });
}

//===- Floats.cpp - Float arithmetic and functions ------------------------===//
//
// Upstream lets a driver fuse and reorder all float arithmetic, whatever its
// fast-math flags say. It lacks several functions, loses small results of
// `expm1` and `log1p`, and takes 16- and 64-bit integers to copy a sign.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using llvm::numbers::pi;

constexpr double infinity = std::numeric_limits<double>::infinity();

namespace {
/// Formulas on floats of one type.
class Formulas {
public:
  Formulas(Emitter &b, Type type) : b(b), type(type) {}

  Value copySign(Value x, Value sign);
  Value extremum(Value x, Value y, bool isMaximum);
  Value trunc(Value x);
  Value round(Value x);
  Value isFinite(Value x) {
    return b.compare(FloatPredicate::OLT, abs(x), infinity);
  }
  Value isNormal(Value x);
  Value atan2(Value y, Value x);
  Value cbrt(Value x);
  Value expm1(Value x);
  Value log1p(Value x);
  Value pow(Value x, Value y);
  Value tanh(Value x);

private:
  Value number(double value) { return b.real(value, type); }
  Value abs(Value x) { return b.emit<math::AbsFOp>(x); }
  Value add(Value x, Value y) { return b.emit<arith::AddFOp>(x, y); }
  Value sub(Value x, Value y) { return b.emit<arith::SubFOp>(x, y); }
  Value mul(Value x, Value y) { return b.emit<arith::MulFOp>(x, y); }
  Value div(Value x, Value y) { return b.emit<arith::DivFOp>(x, y); }
  Value isNaN(Value x) { return b.emit<math::IsNaNOp>(x); }
  /// `near` where `x` is small, and `far` elsewhere.
  Value nearZero(Value x, Value near, Value far) {
    return b.select(b.compare(FloatPredicate::OLT, abs(x), 0.3), near, far);
  }
  /// The coefficients start with that of the highest power.
  Value polynomial(Value x, ArrayRef<double> coefficients);

  Emitter &b;
  Type type;
};
} // namespace

Value Formulas::polynomial(Value x, ArrayRef<double> coefficients) {
  Value sum = number(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    sum = b.emit<math::FmaOp>(sum, x, number(coefficient));
  return sum;
}

Value Formulas::copySign(Value x, Value sign) {
  Value size = abs(x), negated = b.emit<arith::NegFOp>(size);
  return b.select(b.hasSignBit(sign), negated, size);
}

/// A NaN wins, and -0 is less than +0.
Value Formulas::extremum(Value x, Value y, bool isMaximum) {
  Value isLess = b.compare(FloatPredicate::OLT, x, y);
  Value isEqual = b.compare(FloatPredicate::OEQ, x, y);
  isLess = b.either(isLess, b.both(isEqual, b.hasSignBit(x)));
  Value found = isMaximum ? b.select(isLess, y, x) : b.select(isLess, x, y);
  found = b.select(isNaN(y), y, found);
  return b.select(isNaN(x), x, found);
}

Value Formulas::trunc(Value x) {
  return copySign(b.emit<math::FloorOp>(abs(x)), x);
}

/// Halves go away from zero.
Value Formulas::round(Value x) {
  Value size = abs(x), whole = b.emit<math::FloorOp>(size);
  Value goesUp = b.compare(FloatPredicate::OGE, sub(size, whole), 0.5);
  return copySign(b.select(goesUp, add(whole, number(1)), whole), x);
}

Value Formulas::isNormal(Value x) {
  APFloat least =
      APFloat::getSmallestNormalized(cast<FloatType>(type).getFloatSemantics());
  Value isLarge =
      b.compare(FloatPredicate::OGE, abs(x), least.convertToDouble());
  return b.both(isLarge, isFinite(x));
}

Value Formulas::atan2(Value y, Value x) {
  Value rise = abs(y), run = abs(x);
  Value isSteep = b.compare(FloatPredicate::OGT, rise, run);
  Value less = b.select(isSteep, run, rise),
        more = b.select(isSteep, rise, run);
  // The quotient of two zeros or of two infinities is not a number.
  Value slope = div(less, more);
  Value isDiagonal = b.compare(FloatPredicate::OEQ, less, more);
  slope = b.select(isDiagonal, number(1), slope);
  Value isOrigin =
      b.both(isDiagonal, b.compare(FloatPredicate::OEQ, more, 0.0));
  Value angle = b.emit<math::AtanOp>(b.select(isOrigin, number(0), slope));
  angle = b.select(isSteep, sub(number(pi / 2), angle), angle);
  Value mirrored = sub(number(pi), angle);
  angle = copySign(b.select(b.hasSignBit(x), mirrored, angle), y);
  return b.select(isNaN(slope), slope, angle);
}

/// A power, and one step of Newton's method.
Value Formulas::cbrt(Value x) {
  Value size = abs(x), third = number(1.0 / 3);
  Value root = b.emit<spirv::GLPowOp>(size, third);
  root = add(root, mul(sub(div(size, mul(root, root)), root), third));
  Value isZero = b.compare(FloatPredicate::OEQ, x, 0.0);
  root = b.select(isZero, x, copySign(root, x));
  return b.select(isFinite(x), root, x);
}

/// Taylor's series near zero.
Value Formulas::expm1(Value x) {
  Value series = mul(x, polynomial(x, {1.0 / 5040, 1.0 / 720, 1.0 / 120,
                                       1.0 / 24, 1.0 / 6, 1.0 / 2, 1}));
  Value power = b.emit<math::ExpOp>(x);
  return nearZero(x, series, sub(power, number(1)));
}

/// The series of 2 atanh(x / (2 + x)) near zero.
Value Formulas::log1p(Value x) {
  Value s = div(x, add(number(2), x));
  Value series =
      mul(s, polynomial(mul(s, s), {2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2}));
  return nearZero(x, series, b.emit<math::LogOp>(add(number(1), x)));
}

/// SPIR-V leaves the power of a negative base undefined, and most of zero's.
Value Formulas::pow(Value x, Value y) {
  Value size = abs(x), power = b.emit<spirv::GLPowOp>(size, y);
  Value isZero = b.compare(FloatPredicate::OEQ, x, 0.0);
  for (auto [sign, value] : {std::pair(FloatPredicate::OGT, 0.0),
                             std::pair(FloatPredicate::OLT, infinity)}) {
    Value applies = b.both(isZero, b.compare(sign, y, 0.0));
    power = b.select(applies, number(value), power);
  }
  Value isUnit = b.compare(FloatPredicate::OEQ, size, 1.0);
  Value isOne = b.either(isUnit, b.compare(FloatPredicate::OEQ, y, 0.0));
  power = b.select(isOne, number(1), power);

  Value half = mul(y, number(0.5));
  Value fraction = sub(half, b.emit<math::FloorOp>(half));
  Value isOdd = b.compare(FloatPredicate::OEQ, fraction, 0.5);
  power = b.select(isOdd, copySign(power, x), power);
  Value isNegative = b.compare(FloatPredicate::OLT, x, 0.0);
  isNegative = b.both(isNegative, isFinite(x));
  Value isRoot = b.compare(FloatPredicate::UNE, b.emit<math::FloorOp>(y), y);
  Value isComplex = b.both(isNegative, isRoot);
  return b.select(isComplex, number(std::numeric_limits<double>::quiet_NaN()),
                  power);
}

/// Vulkan allows sinh(x) / cosh(x), which overflows long after the result is 1.
Value Formulas::tanh(Value x) {
  Value isLarge = b.compare(FloatPredicate::OGT, abs(x), 10.0);
  Value limit = copySign(number(1), x);
  return b.select(isLarge, limit, b.emit<spirv::GLTanhOp>(x));
}

/// The result of an op that has a formula, or null.
static Value evaluate(Operation *op, Emitter &b) {
  Value x = op->getOperand(0), y = op->getOperands().back();
  Formulas f(b, x.getType());
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::MaximumFOp) { return f.extremum(x, y, true); })
      .Case([&](arith::MinimumFOp) { return f.extremum(x, y, false); })
      .Case([&](math::Atan2Op) { return f.atan2(x, y); })
      .Case([&](math::CbrtOp) { return f.cbrt(x); })
      .Case([&](math::ClampFOp op) {
        return f.extremum(f.extremum(x, op.getMax(), false), op.getMin(), true);
      })
      .Case([&](math::CopySignOp) { return f.copySign(x, y); })
      .Case([&](math::Exp2Op) { return b.emit<spirv::GLExp2Op>(x); })
      .Case([&](math::ExpM1Op) { return f.expm1(x); })
      .Case([&](math::IsFiniteOp) { return f.isFinite(x); })
      .Case([&](math::IsNormalOp) { return f.isNormal(x); })
      .Case([&](math::Log1pOp) { return f.log1p(x); })
      .Case([&](math::Log2Op) { return b.emit<spirv::GLLog2Op>(x); })
      .Case([&](math::PowFOp) { return f.pow(x, y); })
      .Case([&](math::RoundOp) { return f.round(x); })
      .Case([&](math::TanhOp) { return f.tanh(x); })
      .Case([&](math::TruncOp) { return f.trunc(x); })
      .Default(Value());
}

/// The steps of these functions would overflow or lose precision in `f16`.
static bool needsSingle(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), isBrainFloat) ||
      llvm::any_of(op->getResultTypes(), isBrainFloat))
    return op->hasTrait<OpTrait::Elementwise>() &&
           !isa<arith::BitcastOp, arith::ExtFOp, arith::SelectOp,
                arith::TruncFOp>(op);
  return isa<math::AcoshOp, math::AsinhOp, math::Atan2Op, math::AtanhOp,
             math::CbrtOp, math::CoshOp, math::ErfcOp, math::ErfOp,
             math::ExpM1Op, math::Log10Op, math::Log1pOp, math::PowFOp,
             math::SinhOp, math::TanhOp, math::TanOp, arith::RemFOp>(op) &&
         op->getResult(0).getType().isF16();
}

static Values computeInSingle(Operation *op, Emitter &b) {
  Operation *single = b.clone(*op);
  b.setInsertionPoint(single);
  for (OpOperand &operand : single->getOpOperands())
    if (isa<FloatType>(operand.get().getType()))
      operand.set(b.resize(operand.get(), b.getF32Type()));
  b.setInsertionPoint(op);
  return llvm::map_to_vector<4>(single->getResults(), [&](Value result) {
    Type type = result.getType();
    if (!isa<FloatType>(type))
      return result;
    result.setType(b.getF32Type());
    return b.resize(result, type);
  });
}

template <typename Lowered, typename Op>
static bool forbidContraction(Op op, Lowering &b) {
  if (bitEnumContainsAny(op.getFastmath(), arith::FastMathFlags::contract |
                                               arith::FastMathFlags::reassoc))
    return false;
  auto lowered = Lowered::create(b, op.getType(), op.getLhs(), op.getRhs());
  lowered->setDiscardableAttrs(b.noContraction);
  return b.replace(op, lowered.getResult());
}

bool gpu_validation::rewriteFloat(Operation *op, Lowering &b) {
  if (op->getNumOperands() == 0)
    return false;
  if (needsSingle(op))
    return b.replace(op, computeInSingle(op, b));
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](arith::AddFOp op) {
        return forbidContraction<spirv::FAddOp>(op, b);
      })
      .Case([&](arith::SubFOp op) {
        return forbidContraction<spirv::FSubOp>(op, b);
      })
      .Case([&](arith::MulFOp op) {
        return forbidContraction<spirv::FMulOp>(op, b);
      })
      .Case([&](arith::DivFOp op) {
        return forbidContraction<spirv::FDivOp>(op, b);
      })
      .Case([&](arith::CmpFOp op) {
        bool holds = op.getPredicate() == FloatPredicate::AlwaysTrue;
        return (holds || op.getPredicate() == FloatPredicate::AlwaysFalse) &&
               b.replace(op, b.integer(holds, b.getI1Type()));
      })
      .Case<math::ErfcOp, math::ErfOp>([&](auto) { return b.expand(op); })
      .Case([&](math::SincosOp op) {
        return b.replace(op, {b.emit<math::SinOp>(op.getOperand()),
                              b.emit<math::CosOp>(op.getOperand())});
      })
      .Default([&](Operation *) {
        Value result = evaluate(op, b);
        return result && b.replace(op, result);
      });
}

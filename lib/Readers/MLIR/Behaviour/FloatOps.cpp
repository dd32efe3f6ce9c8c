//===- FloatOps.cpp - The ops on floats whose ranges are followed ---------===//

#include "KernelReader.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::FloatFunction;

void gpu_validation::readFloatOp(KernelReader &reader, Operation *op,
                                 FloatFunction function, bool isExact) {
  auto isPlain = [&](Type type) {
    Type scalar = getElementTypeOrSelf(type);
    const readers::DataType &converted = reader.getType(type);
    return (scalar.isF32() || scalar.isF64() || scalar.isIntOrIndex()) &&
           converted.holdsNumbers && !converted.isLarge;
  };
  if (!isExact || !llvm::all_of(op->getOperandTypes(), isPlain) ||
      !llvm::all_of(op->getResultTypes(), isPlain))
    return reader.readOtherOp(op);
  unsigned width = reader.getType(op->getResult(0).getType()).widths.front();
  int64_t number = reader.getFunction(op);
  reader.mapElements(op, [&](const readers::Scalars &in) {
    return reader.builder.addFloat({function}, width, in, number);
  });
}

static bool isExactArithmetic(Operation *op) {
  using Flags = arith::FastMathFlags;
  auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
  return !fast || !fast.getFastMathFlagsAttr() ||
         !bitEnumContainsAny(fast.getFastMathFlagsAttr().getValue(),
                             Flags::reassoc | Flags::arcp | Flags::afn);
}

template <typename... Ops>
static void addFloatFunction(OpTable &table, FloatFunction function) {
  table.addPlain<Ops...>(
      [function](KernelReader &reader, Operation *op) {
        readFloatOp(reader, op, function, isExactArithmetic(op));
      },
      /*takesAnyType=*/true);
}

std::optional<FloatFunction>
gpu_validation::getFloatComparison(StringRef predicate) {
  // The first letter says what NaN gives.
  return llvm::StringSwitch<std::optional<FloatFunction>>(predicate.substr(1))
      .Case("eq", FloatFunction::Equal)
      .Case("ne", FloatFunction::Unequal)
      .Case("lt", FloatFunction::Less)
      .Case("le", FloatFunction::LessOrEqual)
      .Case("gt", FloatFunction::Greater)
      .Case("ge", FloatFunction::GreaterOrEqual)
      .Default(std::nullopt);
}

void gpu_validation::addFloatOps(OpTable &table) {
  addFloatFunction<arith::AddFOp>(table, FloatFunction::Add);
  addFloatFunction<arith::SubFOp>(table, FloatFunction::Sub);
  addFloatFunction<arith::MulFOp>(table, FloatFunction::Mul);
  addFloatFunction<arith::DivFOp>(table, FloatFunction::Div);
  addFloatFunction<math::FmaOp>(table, FloatFunction::MulAdd);
  addFloatFunction<arith::NegFOp>(table, FloatFunction::Negate);
  addFloatFunction<math::AbsFOp>(table, FloatFunction::Abs);
  addFloatFunction<arith::MinNumFOp>(table, FloatFunction::Min);
  addFloatFunction<arith::MaxNumFOp>(table, FloatFunction::Max);
  addFloatFunction<arith::MinimumFOp>(table, FloatFunction::Minimum);
  addFloatFunction<arith::MaximumFOp>(table, FloatFunction::Maximum);
  addFloatFunction<math::FloorOp>(table, FloatFunction::Floor);
  addFloatFunction<math::CeilOp>(table, FloatFunction::Ceil);
  addFloatFunction<math::TruncOp>(table, FloatFunction::Truncate);
  addFloatFunction<math::RoundOp, math::RoundEvenOp>(table,
                                                     FloatFunction::Round);
  addFloatFunction<arith::ExtFOp, arith::TruncFOp>(table,
                                                   FloatFunction::Convert);
  addFloatFunction<arith::SIToFPOp>(table, FloatFunction::FromSigned);
  addFloatFunction<arith::UIToFPOp>(table, FloatFunction::FromUnsigned);
  addFloatFunction<arith::FPToSIOp>(table, FloatFunction::ToSigned);
  addFloatFunction<arith::FPToUIOp>(table, FloatFunction::ToUnsigned);
  table.add<arith::CmpFOp>([](KernelReader &reader, arith::CmpFOp op) {
    if (auto function = getFloatComparison(stringifyEnum(op.getPredicate())))
      readFloatOp(reader, op, *function, /*isExact=*/true);
    else
      reader.readOtherOp(op);
  });
}

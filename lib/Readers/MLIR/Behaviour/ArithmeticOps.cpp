//===- ArithmeticOps.cpp - The arith, index and math dialects -------------===//
//
// A pure op that has no entry here or in FloatOps.cpp is an opaque function.
//
//===----------------------------------------------------------------------===//

#include "KernelReader.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::Comparison;
using readers::DataType;
using readers::Scalars;

static void appendConstant(program::Builder &builder, Attribute value,
                           Scalars &scalars) {
  auto append = [&](const APInt &bits, bool isIndex) {
    if (bits.getBitWidth() <= 64)
      scalars.push_back(
          isIndex ? builder.indexConstant(bits.getSExtValue())
                  : builder.constant(bits.getZExtValue(), bits.getBitWidth()));
  };
  if (DenseElementsAttr dense = getDenseElements(value))
    value = dense;
  if (auto integer = dyn_cast<IntegerAttr>(value)) {
    append(integer.getValue(), integer.getType().isIndex());
  } else if (auto real = dyn_cast<FloatAttr>(value)) {
    append(real.getValue().bitcastToAPInt(), /*isIndex=*/false);
  } else if (auto integers = dyn_cast<DenseIntElementsAttr>(value)) {
    for (const APInt &bits : integers)
      append(bits, integers.getElementType().isIndex());
  } else if (auto reals = dyn_cast<DenseFPElementsAttr>(value)) {
    for (const APFloat &real : reals)
      append(real.bitcastToAPInt(), /*isIndex=*/false);
  } else if (auto parts = dyn_cast<ArrayAttr>(value)) {
    for (Attribute part : parts)
      appendConstant(builder, part, scalars);
  }
}

Scalars KernelReader::getConstant(Attribute value, const DataType &type) {
  Scalars scalars;
  if (value && type.holdsNumbers && !type.isLarge)
    appendConstant(builder, value, scalars);
  if (scalars.size() == type.widths.size())
    return scalars;
  return readers::getOpaque(builder, type, addFunction(), {});
}

static bool isIndex(Value value) {
  return getElementTypeOrSelf(value.getType()).isIndex();
}

/// Whether `value` is an `index` of 64 bits, whose upper half repeats the sign
/// of the 32 bits that are followed.
static bool isWideIndex(Operation *op, Value value) {
  return isIndex(value) && isBuiltForChips(op) == true;
}

static NodeId widenIndex(program::Builder &builder, NodeId index) {
  return builder.resize(index, 64, /*isSigned=*/true);
}

void gpu_validation::readBinaryOp(KernelReader &reader, Operation *op,
                                  Opcode opcode) {
  program::Builder &builder = reader.builder;
  bool onIndices = isIndex(op->getResult(0));
  bool needsAllBits =
      llvm::is_contained({Opcode::DivU, Opcode::RemU, Opcode::ShrU}, opcode) &&
      isWideIndex(op, op->getResult(0));
  reader.mapElements(op, [&](const Scalars &in) {
    if (!needsAllBits)
      return builder.binary(opcode, in[0], in[1], onIndices);
    return toIndex(builder,
                   builder.binary(opcode, widenIndex(builder, in[0]),
                                  widenIndex(builder, in[1])),
                   /*isSigned=*/true);
  });
}

void gpu_validation::readUnaryOp(KernelReader &reader, Operation *op,
                                 Opcode opcode) {
  bool isWide = isWideIndex(op, op->getResult(0));
  reader.mapElements(op, [&](const Scalars &in) {
    NodeId operand = isWide ? widenIndex(reader.builder, in[0]) : in[0];
    return reader.builder.add(opcode, reader.builder.getWidth(in[0]), operand);
  });
}

NodeId gpu_validation::toIndex(program::Builder &builder, NodeId value,
                               bool isSigned) {
  // An index that is cut from 64 bits was meant to keep them.
  if (builder.getWidth(value) > indexBits)
    return builder.add(Opcode::Truncate, indexBits, value, 0, /*isIndex=*/true);
  return builder.resize(value, indexBits, isSigned);
}

void gpu_validation::readResizeOp(KernelReader &reader, Operation *op,
                                  bool isSigned) {
  Value result = op->getResult(0);
  if (isa<MemRefType>(result.getType()))
    return reader.readOtherOp(op);
  unsigned width = getScalarBits(result.getType());
  program::Builder &builder = reader.builder;
  isSigned |= isWideIndex(op, op->getOperand(0));
  bool gainsBits = !isSigned && isWideIndex(op, result);
  reader.mapElements(op, [&](const Scalars &in) {
    NodeId value = gainsBits ? builder.resize(in[0], 64, isSigned) : in[0];
    return isIndex(result) ? toIndex(builder, value, isSigned)
                           : builder.resize(value, width, isSigned);
  });
}

static auto readCeilingDivision(bool isSigned) {
  return [isSigned](KernelReader &reader, Operation *op) {
    program::Builder &builder = reader.builder;
    bool needsAllBits = !isSigned && isWideIndex(op, op->getResult(0));
    reader.mapElements(op, [&](const Scalars &in) {
      if (!needsAllBits)
        return readers::divideRoundingUp(builder, in[0], in[1], isSigned,
                                         isIndex(op->getResult(0)));
      return toIndex(
          builder,
          readers::divideRoundingUp(builder, widenIndex(builder, in[0]),
                                    widenIndex(builder, in[1]), isSigned),
          /*isSigned=*/true);
    });
  };
}

static void readFloorDivision(KernelReader &reader, Operation *op) {
  reader.mapElements(op, [&](const Scalars &in) {
    return readers::divideRoundingDown(reader.builder, in[0], in[1],
                                       isIndex(op->getResult(0)));
  });
}

/// The arith and index dialects number their predicates alike.
static void readComparison(KernelReader &reader, Operation *op,
                           uint64_t predicate) {
  static constexpr Comparison comparisons[] = {
      Comparison::Equal,   Comparison::NotEqual,
      Comparison::Less,    Comparison::LessOrEqual,
      Comparison::Greater, Comparison::GreaterOrEqual,
      Comparison::Less,    Comparison::LessOrEqual,
      Comparison::Greater, Comparison::GreaterOrEqual};
  static_assert(uint64_t(arith::CmpIPredicate::ult) ==
                uint64_t(index::IndexCmpPredicate::ULT));
  reader.mapElements(op, [&](const Scalars &in) {
    return readers::compare(reader.builder, comparisons[predicate], in[0],
                            in[1],
                            predicate < uint64_t(arith::CmpIPredicate::ult));
  });
}

void gpu_validation::readSelectOp(KernelReader &reader, Operation *op) {
  if (isa<MemRefType>(op->getResult(0).getType()))
    return reader.readOtherOp(op);
  for (Value choice : op->getOperands().drop_front())
    reader.pointers.choose(choice.getType(), reader.getScalars(choice));
  reader.mapElements(op, [&](const Scalars &in) {
    return reader.builder.select(in[0], in[1], in[2]);
  });
  reader.pointers.noteSelect(op);
}

static void readExtended(KernelReader &reader, Operation *op) {
  if (isWideIndex(op, op->getResult(0)))
    return reader.readOtherOp(op);
  program::Builder &builder = reader.builder;
  bool isSum = isa<arith::AddUIExtendedOp>(op);
  reader.mapElements(op, [&](const Scalars &in) {
    return builder.binary(isSum ? Opcode::Add : Opcode::Mul, in[0], in[1]);
  });
  reader.mapElements(
      op,
      [&](const Scalars &in) {
        if (isSum)
          return builder.binary(
              Opcode::LessU, builder.binary(Opcode::Add, in[0], in[1]), in[0]);
        return readers::multiplyHigh(builder, in[0], in[1],
                                     isa<arith::MulSIExtendedOp>(op));
      },
      /*result=*/1);
}

static void addBinaryOps(OpTable &table) {
  table.addPlain<arith::AddIOp, index::AddOp>(
      readWith(readBinaryOp, Opcode::Add));
  table.addPlain<arith::SubIOp, index::SubOp>(
      readWith(readBinaryOp, Opcode::Sub));
  table.addPlain<arith::MulIOp, index::MulOp>(
      readWith(readBinaryOp, Opcode::Mul));
  table.addPlain<arith::DivUIOp, index::DivUOp>(
      readWith(readBinaryOp, Opcode::DivU));
  table.addPlain<arith::DivSIOp, index::DivSOp>(
      readWith(readBinaryOp, Opcode::DivS));
  table.addPlain<arith::RemUIOp, index::RemUOp>(
      readWith(readBinaryOp, Opcode::RemU));
  table.addPlain<arith::RemSIOp, index::RemSOp>(
      readWith(readBinaryOp, Opcode::RemS));
  table.addPlain<arith::AndIOp, index::AndOp>(
      readWith(readBinaryOp, Opcode::And));
  table.addPlain<arith::OrIOp, index::OrOp>(readWith(readBinaryOp, Opcode::Or));
  table.addPlain<arith::XOrIOp, index::XOrOp>(
      readWith(readBinaryOp, Opcode::Xor));
  table.addPlain<arith::ShLIOp, index::ShlOp>(
      readWith(readBinaryOp, Opcode::Shl));
  table.addPlain<arith::ShRUIOp, index::ShrUOp>(
      readWith(readBinaryOp, Opcode::ShrU));
  table.addPlain<arith::ShRSIOp, index::ShrSOp>(
      readWith(readBinaryOp, Opcode::ShrS));
  table.addPlain<arith::MinUIOp, index::MinUOp>(
      readWith(readBinaryOp, Opcode::MinU));
  table.addPlain<arith::MinSIOp, index::MinSOp>(
      readWith(readBinaryOp, Opcode::MinS));
  table.addPlain<arith::MaxUIOp, index::MaxUOp>(
      readWith(readBinaryOp, Opcode::MaxU));
  table.addPlain<arith::MaxSIOp, index::MaxSOp>(
      readWith(readBinaryOp, Opcode::MaxS));
  table.addPlain<arith::CeilDivUIOp, index::CeilDivUOp>(
      readCeilingDivision(/*isSigned=*/false));
  table.addPlain<arith::CeilDivSIOp, index::CeilDivSOp>(
      readCeilingDivision(/*isSigned=*/true));
  table.addPlain<arith::FloorDivSIOp, index::FloorDivSOp>(readFloorDivision);
  table.addPlain<arith::AddUIExtendedOp, arith::MulUIExtendedOp,
                 arith::MulSIExtendedOp>(readExtended);
  table.add<arith::CmpIOp>([](KernelReader &reader, arith::CmpIOp op) {
    readComparison(reader, op, uint64_t(op.getPredicate()));
  });
  table.add<index::CmpOp>([](KernelReader &reader, index::CmpOp op) {
    readComparison(reader, op, uint64_t(op.getPred()));
  });
}

void gpu_validation::addArithmeticOps(OpTable &table) {
  constexpr bool withSign = true;
  addBinaryOps(table);
  table.add<arith::ConstantOp>([](KernelReader &reader, arith::ConstantOp op) {
    reader.define(
        op, reader.getConstant(op.getValue(), reader.getType(op.getType())));
  });
  table.add<ub::PoisonOp>([](KernelReader &reader, ub::PoisonOp op) {
    reader.define(op, readers::getUnwritten(reader.builder,
                                            reader.getType(op.getType())));
  });
  table.add<index::SizeOfOp>([](KernelReader &reader, index::SizeOfOp op) {
    reader.define(
        op, reader.builder.indexConstant(isWideIndex(op, op) ? 64 : indexBits));
  });
  table.addPlain<arith::SelectOp>(readSelectOp);
  table.addPlain<arith::ExtUIOp, arith::TruncIOp, arith::BitcastOp,
                 arith::IndexCastUIOp, index::CastUOp>(
      readWith(readResizeOp, !withSign));
  table.addPlain<arith::ExtSIOp, arith::IndexCastOp, index::CastSOp>(
      readWith(readResizeOp, withSign));
  table.addPlain<math::CtPopOp>(readWith(readUnaryOp, Opcode::CountOnes));
  table.addPlain<math::CountLeadingZerosOp>(
      readWith(readUnaryOp, Opcode::CountLeadingZeros));
  table.addPlain<math::CountTrailingZerosOp>(
      readWith(readUnaryOp, Opcode::CountTrailingZeros));
  table.addPlain<math::AbsIOp>([](KernelReader &reader, Operation *op) {
    reader.mapElements(op, [&](const Scalars &in) {
      return readers::absolute(reader.builder, in[0]);
    });
  });
}

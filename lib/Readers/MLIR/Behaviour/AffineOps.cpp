//===- AffineOps.cpp - The affine dialect ---------------------------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "KernelReader.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::Scalars;

namespace {
/// Evaluates expressions over the operands of one op, dimensions first.
struct AffineReader {
  AffineReader(KernelReader &reader, ArrayRef<NodeId> values,
               unsigned dimensions)
      : builder(reader.builder), operands(values), dimensions(dimensions) {}
  NodeId read(AffineExpr expression);

  program::Builder &builder;
  Scalars operands;
  unsigned dimensions;
  /// Expressions share their parts, so a short map may be a very large tree.
  llvm::SmallDenseMap<AffineExpr, NodeId> known;
};
} // namespace

NodeId AffineReader::read(AffineExpr expression) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return builder.indexConstant(constant.getValue());
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[dimensions + symbol.getPosition()];
  if (NodeId node = known.lookup(expression))
    return node;

  auto binary = cast<AffineBinaryOpExpr>(expression);
  NodeId left = read(binary.getLHS());
  NodeId right = read(binary.getRHS());
  constexpr bool isIndex = true;
  AffineExprKind kind = binary.getKind();
  NodeId node =
      kind == AffineExprKind::FloorDiv
          ? readers::divideRoundingDown(builder, left, right, isIndex)
      : kind == AffineExprKind::CeilDiv
          ? readers::divideRoundingUp(builder, left, right, /*isSigned=*/true,
                                      isIndex)
          : builder.binary(kind == AffineExprKind::Add   ? Opcode::Add
                           : kind == AffineExprKind::Mul ? Opcode::Mul
                                                         : Opcode::ModS,
                           left, right, isIndex);
  return known[expression] = node;
}

Scalars KernelReader::applyMap(AffineMap map, ArrayRef<NodeId> operands) {
  AffineReader reader(*this, operands, map.getNumDims());
  Scalars results;
  for (AffineExpr expression : map.getResults())
    results.push_back(reader.read(expression));
  return results;
}

static NodeId readExtreme(KernelReader &reader, Opcode opcode, AffineMap map,
                          ValueRange operands) {
  Scalars results = reader.applyMap(map, operands);
  if (results.empty())
    return reader.builder.undefined(32);
  return readers::combineAll(reader.builder, opcode, results);
}

static void readFor(KernelReader &reader, affine::AffineForOp op) {
  NodeId first = readExtreme(reader, Opcode::MaxS, op.getLowerBoundMap(),
                             op.getLowerBoundOperands());
  NodeId end = readExtreme(reader, Opcode::MinS, op.getUpperBoundMap(),
                           op.getUpperBoundOperands());
  reader.readFor(op, first, end,
                 reader.builder.indexConstant(op.getStepAsInt()),
                 /*isSigned=*/true, op.getInits());
}

static void readIf(KernelReader &reader, affine::AffineIfOp op) {
  program::Builder &builder = reader.builder;
  IntegerSet set = op.getIntegerSet();
  AffineReader constraints(reader, reader.getIndices(op.getOperands()),
                           set.getNumDims());
  NodeId holds = builder.constant(1, 1);
  for (auto [expression, isEquality] :
       llvm::zip_equal(set.getConstraints(), set.getEqFlags())) {
    NodeId value = constraints.read(expression);
    NodeId fails = isEquality ? readers::isNonZero(builder, value)
                              : readers::isNegative(builder, value);
    holds = builder.binary(Opcode::And, holds, builder.invert(fails));
  }
  reader.readIf(op, holds);
}

static void readDelinearize(KernelReader &reader,
                            affine::AffineDelinearizeIndexOp op) {
  program::Builder &builder = reader.builder;
  NodeId rest = reader.getScalar(op.getLinearIndex());
  SmallVector<OpFoldResult> basis = op.getPaddedBasis();
  for (size_t digit = basis.size(); digit-- > 1;) {
    NodeId radix = reader.getIndex(basis[digit]);
    reader.define(op.getResult(digit),
                  builder.binary(Opcode::ModS, rest, radix, /*isIndex=*/true));
    rest = readers::divideRoundingDown(builder, rest, radix, /*isIndex=*/true);
  }
  if (!basis.empty())
    reader.define(op.getResult(0), rest);
}

static void readLinearize(KernelReader &reader,
                          affine::AffineLinearizeIndexOp op) {
  program::Builder &builder = reader.builder;
  NodeId sum = builder.indexConstant(0);
  for (auto [digit, radix] :
       llvm::zip(op.getMultiIndex(), op.getPaddedBasis())) {
    if (radix)
      sum = multiplyIndices(builder, sum, reader.getIndex(radix));
    sum = addIndices(builder, sum, reader.getScalar(digit));
  }
  reader.define(op, sum);
}

void gpu_validation::addAffineOps(OpTable &table) {
  table.add<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
      [](KernelReader &reader, auto op) {
        Opcode opcode =
            isa<affine::AffineMinOp>(*op) ? Opcode::MinS : Opcode::MaxS;
        reader.define(
            op, readExtreme(reader, opcode, op.getMap(), op->getOperands()));
      });
  table.add<affine::AffineForOp>(readFor, /*takesAnyType=*/true);
  table.add<affine::AffineIfOp>(readIf, /*takesAnyType=*/true);
  table.add<affine::AffineDelinearizeIndexOp>(readDelinearize);
  table.add<affine::AffineLinearizeIndexOp>(readLinearize);
}

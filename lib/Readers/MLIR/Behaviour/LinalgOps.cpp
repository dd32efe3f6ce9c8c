//===- LinalgOps.cpp - Structured ops on memrefs --------------------------===//
//
// Each invocation that reaches such an op runs all its loops by itself, as
// after `--convert-linalg-to-loops`.
//
//===----------------------------------------------------------------------===//

#include "KernelReader.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using readers::Scalars;
using Kind = program::Access::Kind;

static void readIteration(KernelReader &reader, linalg::LinalgOp op,
                          ArrayRef<NodeId> counters) {
  auto access = [&](OpOperand &operand, Kind kind, ArrayRef<NodeId> values) {
    return reader.access(
        operand.get(),
        reader.applyMap(op.getMatchingIndexingMap(&operand), counters), {kind},
        values);
  };
  Meanings arguments;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    Type type = op.getMatchingBlockArgument(operand).getType();
    if (!isa<MemRefType>(operand->get().getType()))
      arguments.push_back(reader.get(operand->get()));
    else if (op.payloadUsesValueFromOperand(operand))
      arguments.push_back(
          reader.makeValue(type, access(*operand, Kind::Read, {})));
    else
      arguments.push_back(reader.makeValue(type, {}));
  }
  op->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      reader.define(index, counters[index.getDim()]);
  });
  Meanings results = reader.readRegion(op->getRegion(0), arguments, {});
  reader.setPlace(op);
  for (auto [output, result] : llvm::zip(op.getDpsInitsMutable(), results))
    access(output, Kind::Write, result.scalars);
}

static void readStructuredOp(KernelReader &reader, Operation *any) {
  auto op = cast<linalg::LinalgOp>(any);
  AffineMap toLoops = op.getShapesToLoopsMap();
  if (!op.hasPureBufferSemantics() || !toLoops ||
      toLoops.getNumSymbols() != 0 ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>))
    return reader.skipOp(op);
  Scalars sizes;
  for (Value operand : op->getOperands())
    if (const MemRefView *view = reader.get(operand).view)
      for (const MemRefView::Dimension &dimension : view->dimensions)
        sizes.push_back(dimension.size);
  reader.forEachIndex(
      reader.applyMap(toLoops, sizes),
      [&](ArrayRef<NodeId> counters) { readIteration(reader, op, counters); });
}

void gpu_validation::addLinalgOps(OpTable &table) {
  table.addPlain<
#define GET_OP_LIST
#include "mlir/Dialect/Linalg/IR/LinalgStructuredOps.cpp.inc"
      >(readStructuredOp);
  // The op around it has defined it.
  table.addPlain<linalg::IndexOp>([](KernelReader &, Operation *) {});
}

//===- ControlOps.cpp - The scf dialect and its kin -----------------------===//

#include "KernelReader.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using Label = program::Builder::Label;

void KernelReader::readIf(Operation *op, NodeId condition) {
  TypeRange types = op->getResultTypes();
  Carriers results(*this, types);
  builder.beginIf(condition);
  results.set(readRegion(op->getRegion(0), {}, types));
  if (!op->getRegion(1).empty()) {
    setPlace(op);
    builder.beginElse();
    results.set(readRegion(op->getRegion(1), {}, types));
  }
  setPlace(op);
  builder.end();
  define(op->getResults(), results.get());
}

void KernelReader::readFor(Operation *op, NodeId first, NodeId end, NodeId step,
                           bool isSigned, ValueRange initial) {
  Region &body = op->getRegion(0);
  Type counterType = body.getArgument(0).getType();
  Carriers carried(*this, initial.getTypes());
  carried.set(getAll(initial));
  emitLoop(first, end, step, isSigned, counterType.isIndex(),
           [&](NodeId counter) {
             Meanings arguments{makeValue(counterType, {counter})};
             arguments.append(carried.get());
             carried.set(readRegion(body, arguments, initial.getTypes()));
             setPlace(op);
           });
  define(op->getResults(), carried.get());
}

static void readCountedLoop(KernelReader &reader, scf::ForOp op) {
  NodeId step = reader.getScalar(op.getStep());
  bool isSigned = !op.getUnsignedCmp();
  if (isSigned)
    reader.builder.add(Opcode::ForwardStep, 0, step);
  reader.readFor(op, reader.getScalar(op.getLowerBound()),
                 reader.getScalar(op.getUpperBound()), step, isSigned,
                 op.getInitArgs());
}

static void readWhile(KernelReader &reader, scf::WhileOp op) {
  program::Builder &builder = reader.builder;
  TypeRange types = op.getInits().getTypes();
  Carriers carried(reader, types);
  carried.set(reader.getAll(op.getInits()));
  Label after = builder.beginBlock();
  builder.beginLoop();
  // The condition comes before the values that the test passes on.
  Meanings tested = reader.readRegion(op.getBefore(), carried.get(), {});
  NodeId condition = tested.empty() ? builder.add(Opcode::Unknown, 1, {})
                                    : tested.front().scalars.front();
  ArrayRef<Meaning> passed = ArrayRef(tested).drop_front(!tested.empty());
  reader.setPlace(op);
  builder.exitIf(builder.invert(condition), after);
  carried.set(reader.readRegion(op.getAfter(), passed, types));
  reader.setPlace(op);
  builder.end();
  builder.end();
  reader.define(op.getResults(), passed);
}

static void readSwitch(KernelReader &reader, scf::IndexSwitchOp op) {
  program::Builder &builder = reader.builder;
  TypeRange types = op.getResultTypes();
  Carriers results(reader, types);
  NodeId selector = reader.getScalar(op.getArg());
  Label after = builder.beginBlock();
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    builder.beginIf(
        builder.binary(Opcode::Equal, selector, builder.indexConstant(value)));
    results.set(reader.readRegion(region, {}, types));
    reader.setPlace(op);
    builder.exit(after);
    builder.end();
  }
  results.set(reader.readRegion(op.getDefaultRegion(), {}, types));
  builder.end();
  reader.define(op.getResults(), results.get());
}

void KernelReader::readOnce(Operation *op) {
  define(op->getResults(),
         readRegion(op->getRegion(0), {}, op->getResultTypes()));
}

void gpu_validation::addControlOps(OpTable &table) {
  constexpr bool anyType = true;
  table.add<scf::IfOp>(
      [](KernelReader &reader, scf::IfOp op) {
        reader.readIf(op, reader.getScalar(op.getCondition()));
      },
      anyType);
  table.add<scf::ForOp>(readCountedLoop, anyType);
  table.add<scf::WhileOp>(readWhile, anyType);
  table.add<scf::IndexSwitchOp>(readSwitch, anyType);
  table.addPlain<scf::ExecuteRegionOp, memref::AllocaScopeOp>(
      &KernelReader::readOnce, anyType);
  table.addPlain<func::CallOp>(&KernelReader::readCall, anyType);
}

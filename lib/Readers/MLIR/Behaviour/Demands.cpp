//===- Demands.cpp - Assertions and assumptions ---------------------------===//

#include "KernelReader.h"
#include "OpTreatments.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Whether `value` follows from the arguments of `kernel` and from what else
/// all the invocations of a workgroup share.
static bool isSharedByWorkgroup(Value value, Operation *kernel) {
  constexpr size_t maxValues = 256;
  llvm::SmallSetVector<Value, 16> sources;
  sources.insert(value);
  for (size_t next = 0; next != sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (isa<gpu::LaunchOp>(kernel) &&
        source.getParentRegion()->isAncestor(kernel->getParentRegion()))
      continue;
    if (!op && isa<FunctionOpInterface>(kernel) &&
        source.getParentBlock() == &kernel->getRegion(0).front())
      continue;
    if (isa_and_present<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp>(op))
      continue;
    if (!op || next == maxValues || op->getNumRegions() != 0 ||
        !isMemoryEffectFree(op) || mayReadOtherLanes(op->getName()) ||
        (op->getNumOperands() == 0 && !op->hasTrait<OpTrait::ConstantLike>()))
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

/// No invocation goes on if one fails, so none is left waiting. A program can
/// say only that this one leaves, which is the same if all do or none waits.
static void readDemand(KernelReader &reader, Value condition) {
  program::Builder &builder = reader.builder;
  program::NodeId holds = reader.getScalar(condition);
  const ModuleFacts::Callee &kernel = reader.facts.describe(reader.kernel.op);
  if (!kernel.meetsOthers || isSharedByWorkgroup(condition, reader.kernel.op))
    builder.exitIf(builder.invert(holds), builder.getBody());
  else
    builder.add(program::Opcode::Use, 0, holds);
}

void gpu_validation::addDemands(OpTable &table) {
  for (StringRef name : {"cf.assert", "llvm.intr.assume"})
    table.addNamed(name, [](KernelReader &reader, Operation *op) {
      if (op->isRegistered())
        readDemand(reader, op->getOperand(0));
      else
        reader.skipOp(op);
    });
}

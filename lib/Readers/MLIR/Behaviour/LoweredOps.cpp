//===- LoweredOps.cpp - Assembly, and ops of the lower dialects -----------===//
//
// These ops are known by name, so that a host need not link their dialects.
//
//===----------------------------------------------------------------------===//

#include "KernelReader.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;

/// Barrier 0 with no count is the one that `__syncthreads` uses (PTX ISA,
/// "Parallel Synchronization and Communication Instructions: bar").
std::optional<program::Barrier>
gpu_validation::getAssemblyBarrier(Operation *op) {
  StringRef name = op->getName().getStringRef();
  StringAttr code;
  // LLVM may move or drop assembly that has no side effects.
  if (name == "llvm.inline_asm" &&
      op->getAttrOfType<UnitAttr>("has_side_effects"))
    code = op->getAttrOfType<StringAttr>("asm_string");
  else if (name == "nvvm.inline_ptx")
    code = op->getAttrOfType<StringAttr>("ptxCode");
  if (!code || op->getNumOperands() != 0 || op->getNumResults() != 0)
    return std::nullopt;
  static const llvm::Regex barrier(
      "^bar(rier)?(\\.cta)?\\.sync(\\.aligned)?[[:space:]]+0[[:space:]]*;$");
  if (!barrier.match(code.getValue().trim()))
    return std::nullopt;
  return {{program::Scope::Workgroup, {/*workgroup=*/true, /*buffers=*/true}}};
}

static void readAssembly(KernelReader &reader, Operation *op) {
  if (std::optional<program::Barrier> barrier = getAssemblyBarrier(op))
    reader.builder.barrier(std::move(*barrier));
  else
    reader.skipOp(op, KernelReader::Cause::InlineAssembly);
}

/// The vector is the first operand, and the index the last.
static void readVectorElement(KernelReader &reader, Operation *op) {
  if (op->getNumOperands() > 1)
    if (auto vector = dyn_cast<VectorType>(op->getOperand(0).getType()))
      reader.builder.checkIndex(
          {reader.getScalar(op->getOperands().back()),
           reader.builder.constant(vector.getNumElements())});
  reader.readOtherOp(op);
}

static void readFirstLane(KernelReader &reader, Operation *op) {
  if (!op->isRegistered() || !reader.isFollowed(op))
    return reader.readOtherOp(op);
  reader.mapElements(op, [&](const readers::Scalars &in) {
    return reader.builder.add(program::Opcode::BroadcastFirst,
                              reader.builder.getWidth(in[0]), in[0]);
  });
}

void gpu_validation::addLoweredOps(OpTable &table) {
  for (StringRef name : {"llvm.inline_asm", "nvvm.inline_ptx"})
    table.addNamed(name, readAssembly);
  for (StringRef name : {"llvm.extractelement", "llvm.insertelement"})
    table.addNamed(name, readVectorElement);
  for (StringRef name : {"llvm.unreachable", "nvvm.exit", "ub.unreachable"})
    table.addNamed(name, [](KernelReader &reader, Operation *) {
      reader.builder.exit(reader.builder.getBody());
    });
  table.addNamed("rocdl.readfirstlane", readFirstLane);
}

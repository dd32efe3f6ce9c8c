//===- LoweredOps.cpp - Assembly, and ops that end an invocation ----------===//

#include "KernelReader.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpu_validation;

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
  else if (!readInlinePTX(reader, op))
    reader.skipOp(op, KernelReader::Cause::InlineAssembly);
}

static void readEnd(KernelReader &reader, Operation *op) {
  // This is what an optimizer leaves of a kernel that always does something
  // undefined.
  Block *entry = &reader.kernel.op->getRegion(0).front();
  if (op->getName().stripDialect() == "unreachable" && op->getBlock() == entry)
    reader.skipOp(op);
  reader.builder.exit(reader.builder.getBody());
}

void gpu_validation::addLoweredOps(OpTable &table) {
  for (StringRef name : {"llvm.inline_asm", "nvvm.inline_ptx"})
    table.addNamed(name, readAssembly);
  for (StringRef name : {"llvm.unreachable", "nvvm.exit", "ub.unreachable"})
    table.addNamed(name, readEnd);
}

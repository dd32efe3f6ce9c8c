//===- Sites.cpp - Where barriers may be inserted and removed -------------===//

#include "Sites.h"
#include "Passes/SymbolUses.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Whether each invocation that runs `op` runs its regions itself, in order.
static bool isSequential(Operation *op) {
  if (auto forall = dyn_cast<scf::ForallOp>(op))
    return forall.getMapping() && !forall.getMappingAttr().empty() &&
           llvm::all_of(forall.getMappingAttr(),
                        llvm::IsaPred<gpu::GPUBlockMappingAttr>);
  return isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp, affine::AffineForOp, affine::AffineIfOp,
             memref::AllocaScopeOp>(op);
}

/// Zero if code that is not under the root may use `function`.
unsigned BarrierSites::countUses(Operation *function) {
  if (!root->isProperAncestor(function) ||
      (!isa<gpu::GPUModuleOp>(function->getParentOp()) &&
       !cast<SymbolOpInterface>(function).isPrivate()))
    return 0;
  if (!uses) {
    uses.emplace();
    forEachUsedSymbol(root, symbols, [&](Operation *used) { ++(*uses)[used]; });
  }
  return uses->lookup(function);
}

SmallVector<Block *> BarrierSites::findBlocks(const Kernel &kernel) {
  SmallVector<Block *> blocks;
  auto addBlocks = [&](Operation *op) {
    for (Region &region : op->getRegions())
      llvm::append_range(blocks, llvm::make_pointer_range(region));
  };
  addBlocks(kernel.op);
  DenseMap<Operation *, unsigned> calls;
  for (size_t next = 0; next != blocks.size(); ++next) {
    for (Operation &op : *blocks[next]) {
      if (isSequential(&op))
        addBlocks(&op);
      auto call = dyn_cast<CallOpInterface>(op);
      auto callee = dyn_cast_if_present<FunctionOpInterface>(
          call ? call.resolveCallableInTable(&symbols) : nullptr);
      if (callee && !gpu::GPUDialect::isKernel(callee) &&
          ++calls[callee] == countUses(callee))
        addBlocks(callee);
    }
  }
  return blocks;
}

SmallVector<Operation *> BarrierSites::findRemovable(const Kernel &kernel) {
  SmallVector<Operation *> barriers;
  for (Block *block : findBlocks(kernel))
    for (gpu::BarrierOp barrier : block->getOps<gpu::BarrierOp>())
      if (!barrier->hasAttr(GPUValidationDialect::keepAttrName))
        barriers.push_back(barrier);
  return barriers;
}

/// The ops that access shared memory which the kernel writes, or that hold or
/// call such an op. Each says whether one of those accesses writes.
static DenseMap<Operation *, bool> findAccessingOps(const Kernel &kernel) {
  const program::Program &program = kernel.behaviour->program;
  llvm::BitVector isWritten(program.objects.size());
  for (const program::Access &access : program.accesses)
    if (access.writes() &&
        program.objects[access.object].space != program::Space::Private)
      isWritten.set(access.object);

  DenseMap<Operation *, bool> ops;
  for (const program::Node &node : program.nodes) {
    if (node.opcode != program::Opcode::Access ||
        !isWritten[program.getAccess(node).object])
      continue;
    for (program::Origin origin = node.origin;;
         origin = program.calls[origin.call - 1].origin) {
      for (Operation *op = kernel.behaviour->getOp(origin); op;
           op = op->getParentOp())
        ops[op] |= program.getAccess(node).writes();
      if (origin.call == 0)
        break;
    }
  }
  return ops;
}

SmallVector<Operation *> BarrierSites::propose(const Kernel &kernel) {
  DenseMap<Operation *, bool> accessing = findAccessingOps(kernel);
  SmallVector<Operation *> barriers;
  for (Block *block : findBlocks(kernel)) {
    // Among reads, a barrier does no more than one before and one after them.
    Operation *parent = block->getParentOp();
    if (!accessing.lookup(parent))
      continue;
    // At the end of an iteration it serves the next one and the code after the
    // loop, as at the start it serves the last one and the code before.
    bool mayRepeat =
        isa<LoopLikeOpInterface>(parent) || block->getNumSuccessors() != 0;
    for (Operation &op : *block) {
      if (!accessing.contains(&op) && !(mayRepeat && &op == &block->back()))
        continue;
      OpBuilder builder(&op);
      barriers.push_back(gpu::BarrierOp::create(builder, op.getLoc()));
    }
  }
  return barriers;
}

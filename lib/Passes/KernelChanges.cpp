//===- KernelChanges.cpp - Which kernels a pass has changed ---------------===//

#include "KernelChanges.h"
#include "SymbolUses.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The function that holds `op`, or else `op` itself.
static Operation *getHolder(Operation *op) {
  while (op->getParentOp() &&
         !op->getParentOp()->hasTrait<OpTrait::SymbolTable>())
    op = op->getParentOp();
  return op;
}

/// The ops whose contents bear on the result of `kernel`.
static SetVector<Operation *> findSources(const Kernel &kernel,
                                          SymbolTableCollection &symbols) {
  SetVector<Operation *> sources;
  // An entry point needs all that its binary needs.
  sources.insert(kernel.entryPoint ? kernel.entryPoint->getParentOp()
                                   : getHolder(kernel.op));
  for (size_t next = 0; next != sources.size(); ++next)
    forEachUsedSymbol(next == 0 ? kernel.op : sources[next], symbols,
                      [&](Operation *used) { sources.insert(used); });
  for (const Launch &launch : kernel.launches)
    if (launch.op)
      sources.insert(getHolder(launch.op));
  return sources;
}

Kernels KernelChanges::takeChanged(Operation *root, Operation *edited,
                                   AnalysisOptions options) {
  // What a pass may have changed lies in its op, or holds that op.
  llvm::DenseSet<Operation *> suspects;
  edited->walk([&](Operation *op) { suspects.insert(op); });
  suspects.insert(getHolder(edited));
  auto isSuspect = [&](Operation *op) { return suspects.contains(op); };

  SymbolTableCollection symbols;
  DenseMap<Operation *, OperationFingerPrint> prints;
  DenseMap<Operation *, Basis> earlier;
  earlier.swap(bases);
  names.clear();
  options.isWanted = [&](const Kernel &kernel) {
    names.insert(kernel.name);
    Basis &before = earlier[kernel.op];
    if (!before.ops.empty() && llvm::none_of(before.ops, isSuspect) &&
        llvm::none_of(kernel.launches, [&](const Launch &launch) {
          return isSuspect(launch.op);
        })) {
      bases[kernel.op] = before;
      return false;
    }
    Basis now;
    for (Operation *source : findSources(kernel, symbols)) {
      now.ops.insert(source);
      now.prints.push_back(prints.try_emplace(source, source).first->second);
    }
    for (Operation *op = kernel.op->getParentOp(); op; op = op->getParentOp())
      now.prints.emplace_back(op, /*includeNested=*/false);
    return (bases[kernel.op] = std::move(now)).prints != before.prints;
  };
  return Kernels(root, options);
}

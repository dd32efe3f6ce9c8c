//===- CallTree.h - The functions that an entry point reaches -------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_CALLTREE_H
#define GPU_VALIDATION_LIB_READERS_MLIR_CALLTREE_H

#include "CallRoutes.h"

namespace mlir::gpu_validation {

/// The functions with needs that an entry point reaches, each once, by the
/// first chain of calls that leads to it. Nothing here recurses on the depth of
/// calls.
class CallTree {
public:
  CallTree(Operation *entry, const FunctionSummaries &summaries,
           const CallRoutes &routes);

  /// Adds the needs of all the functions, and a fault for each cycle. Returns
  /// the `spirv.GlobalVariable` ops that the functions use.
  GlobalUses addNeeds(Needs &needs) const;
  bool isRecursive() const { return !cycles.empty(); }
  /// The functions that allocate workgroup memory, or call one that does.
  DenseSet<Operation *> takeAllocatingFunctions() {
    return std::move(allocating);
  }

private:
  struct Node {
    Operation *function;
    /// Null for the entry point.
    const CallRoutes::Route *route;
    unsigned parent;
    /// The node that the entry point itself calls on the way here.
    unsigned outermost;
  };

  void addCycle(unsigned caller, unsigned callee, Operation *call);
  void countCalls();
  LocationAttr getCalls(unsigned node) const;

  const FunctionSummaries &summaries;
  SmallVector<Node, 1> nodes;
  std::vector<Finding> cycles;
  /// How many chains of calls lead to each function. They are counted only if
  /// a helper allocates workgroup memory.
  DenseMap<Operation *, uint64_t> chains;
  DenseSet<Operation *> allocating;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_CALLTREE_H

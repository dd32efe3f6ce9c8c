//===- Plan.h - What a run needs to know of the program's text ------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_PLAN_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_PLAN_H

#include "Value.h"

namespace mlir::gpu_validation::engine::machine {

/// Whether all invocations of a workgroup share the value of `node`.
bool isSharedLeaf(const Node &node);

struct Plan {
  explicit Plan(const Program &program);

  /// The positions of those parts of `loop` that alone decide whether it is
  /// left. There is no answer if anything else that changes has a say.
  std::optional<llvm::SmallVector<unsigned>>
  findDecidingParts(NodeId loop) const;

  struct Place {
    /// The `If`, `Block` or `Loop` around the node, and how many there are.
    NodeId parent = noNode;
    uint32_t depth = 0;
    /// For a node that opens a body: the innermost block from it outwards that
    /// no exit leaves. All paths that part there meet at the end of that block.
    NodeId join = noNode;
    /// The row that holds the value. Nodes that are never live in an invocation
    /// at the same time share a row. A shared leaf has none.
    uint32_t row = 0;
  };
  struct Usage {
    bool isWritten = false;
    bool hasPrivateAccess = false;
    /// Some access to it needs more than a barrier.
    bool lingers = false;
  };

  const Program &program;
  /// One for each node, and one for each object.
  std::vector<Place> places;
  std::vector<Usage> usages;
  uint32_t rowCount = 0;
  bool hasSubgroupBarrier = false;
  const bool isTimed, hasCountingBarriers;

private:
  void findJoins();
  void assignRows();
  void findUsages();
};

} // namespace mlir::gpu_validation::engine::machine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_PLAN_H

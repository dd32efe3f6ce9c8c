//===- Conflicts.h - The accesses that each barrier orders ----------------===//

#ifndef GPU_VALIDATION_ENGINE_CONFLICTS_H
#define GPU_VALIDATION_ENGINE_CONFLICTS_H

#include "gpu-validation/Engine/Engine.h"

namespace mlir::gpu_validation::engine {

/// Two accesses by different invocations of a workgroup, of which one writes.
struct ConflictingPair {
  enum class Kind : uint8_t {
    /// They may touch the same memory.
    Race,
    /// They are to two buffers that the host may let overlap.
    Alias,
    /// They are apart only under a condition, or if they are in bounds.
    Condition,
    /// They cannot race, but their order decides what an atomic read gives.
    Atomics,
  };
  Kind kind;
  program::NodeId earlier, later;
  /// The barriers of which any one orders the two. They are sorted, and there
  /// is at least one.
  std::vector<program::NodeId> barriers;
};

struct Conflicts {
  /// Whatever orders these orders all the others that a barrier can.
  std::vector<ConflictingPair> pairs;
  /// The barriers that not every invocation is proved to reach. They are in no
  /// pair.
  std::vector<program::NodeId> divergent;
  /// False if code is unread, a budget is spent or the size is not known.
  bool isComplete = true;
  bool dependsOnSubgroupSize = false;
};

/// Finds what the `present` barriers, which may be removed, and the `proposed`
/// ones, which may be inserted, are good for. All are nodes of `program` that
/// order all memory for the workgroup. Accesses that another barrier orders are
/// no conflict, and nor is anything but a race unless a `present` one orders
/// it.
///
/// This guides an edit and proves nothing: `assess` must judge the result.
Conflicts findConflicts(const program::Program &program,
                        const Dispatch &dispatch,
                        llvm::ArrayRef<program::NodeId> present,
                        llvm::ArrayRef<program::NodeId> proposed);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_ENGINE_CONFLICTS_H

//===- Sites.h - Where barriers may be inserted and removed ---------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_BARRIERS_SITES_H
#define GPU_VALIDATION_LIB_PASSES_BARRIERS_SITES_H

#include "gpu-validation/Kernel/Kernel.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::gpu_validation {

/// The code of a kernel that may be edited is its body, the functions that
/// nothing else can call, and the sequential control flow within those.
class BarrierSites {
public:
  explicit BarrierSites(Operation *root) : root(root) {}

  /// The `gpu.barrier` ops there that are not marked to be kept.
  SmallVector<Operation *> findRemovable(const Kernel &kernel);
  /// Inserts a barrier at each place there at which one could be of use.
  SmallVector<Operation *> propose(const Kernel &kernel);

private:
  SmallVector<Block *> findBlocks(const Kernel &kernel);
  unsigned countUses(Operation *function);

  Operation *root;
  SymbolTableCollection symbols;
  std::optional<DenseMap<Operation *, unsigned>> uses;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_BARRIERS_SITES_H

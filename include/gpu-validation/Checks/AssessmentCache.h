//===- AssessmentCache.h - The engine's work, done once -------------------===//

#ifndef GPU_VALIDATION_CHECKS_ASSESSMENTCACHE_H
#define GPU_VALIDATION_CHECKS_ASSESSMENTCACHE_H

#include "gpu-validation/Engine/Engine.h"
#include "gpu-validation/Kernel/Kernel.h"

#include <mutex>

namespace mlir::gpu_validation {

/// Keeps each assessment for the other devices and passes that need it. It
/// serves as an MLIR analysis, and several threads may use it at once.
class AssessmentCache {
public:
  explicit AssessmentCache(Operation * = nullptr) {}

  /// Runs the engine, unless it has run on `dispatch` before, or on one that
  /// differs only in a subgroup size which does not matter.
  std::shared_ptr<const engine::Assessment>
  get(const std::shared_ptr<const Behaviour> &behaviour,
      const engine::Dispatch &dispatch);

  /// `findMisalignedMatrices`, run once for each behaviour.
  std::vector<Finding>
  getMisalignedMatrices(const std::shared_ptr<const Behaviour> &behaviour);

private:
  struct Entry {
    engine::Dispatch dispatch;
    std::shared_ptr<const engine::Assessment> assessment;
  };
  /// Each kernel has a lock of its own, so that kernels run in parallel.
  struct KernelEntries {
    std::mutex mutex;
    std::vector<Entry> entries;
    std::optional<std::vector<Finding>> misalignedMatrices;
  };
  KernelEntries &getEntries(const std::shared_ptr<const Behaviour> &behaviour);

  std::mutex mutex;
  /// A key keeps its behaviour alive, so no other can take its address.
  std::map<std::shared_ptr<const Behaviour>, KernelEntries> kernels;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_ASSESSMENTCACHE_H

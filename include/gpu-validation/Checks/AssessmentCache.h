//===- AssessmentCache.h - The engine's work, done once -------------------===//

#ifndef GPU_VALIDATION_CHECKS_ASSESSMENTCACHE_H
#define GPU_VALIDATION_CHECKS_ASSESSMENTCACHE_H

#include "gpu-validation/Engine/Engine.h"
#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// Keeps each assessment for the other devices, passes and variants that need
/// it. Programs that differ only in their places share their assessments. It
/// keeps no program alive, so one may serve a whole run. It is also an MLIR
/// analysis, and several threads may use it at once.
class AssessmentCache {
public:
  explicit AssessmentCache(Operation * = nullptr);
  AssessmentCache(AssessmentCache &&) noexcept;
  ~AssessmentCache();

  /// Runs the engine, unless it has run on `dispatch` before, or on one that
  /// differs only in a subgroup size which does not matter.
  std::shared_ptr<const engine::Assessment>
  get(const std::shared_ptr<const Behaviour> &behaviour,
      const engine::Dispatch &dispatch);
  /// Does the work of `get` for each subgroup size in the mask `sizes`, on the
  /// threads of `context`.
  void prepare(const std::shared_ptr<const Behaviour> &behaviour,
               engine::Dispatch dispatch, uint32_t sizes, MLIRContext *context);

  /// `findMisalignedMatrices`, run once for each behaviour.
  std::vector<Finding>
  getMisalignedMatrices(const std::shared_ptr<const Behaviour> &behaviour);

  /// How often the engine has run.
  size_t countRuns() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_ASSESSMENTCACHE_H

//===- KernelHazards.h - What the engine finds in a kernel ----------------===//
//
// Subgroup sizes are powers of two, so a set of them is a mask.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_CHECKS_KERNELHAZARDS_H
#define GPU_VALIDATION_CHECKS_KERNELHAZARDS_H

#include "gpu-validation/Checks/Checks.h"

namespace mlir::gpu_validation {

namespace engine {
struct Assessment;
} // namespace engine

constexpr uint32_t allSubgroupSizes = (2 * largestSubgroupSize) - 1;

/// The engine's answers for one of the distinct launches of a kernel.
struct AssessedLaunch {
  /// Null if no op in a file stands for the launch.
  LocationAttr location;
  /// By subgroup size, from the smallest up.
  SmallVector<std::pair<uint32_t, std::shared_ptr<const engine::Assessment>>>
      bySize = {};
};

struct KernelAssessment {
  /// The subgroup sizes that were assessed.
  uint32_t sizes = 0;
  std::vector<AssessedLaunch> launches = {};
  /// If this is not empty, it says why the kernel or some of its launches were
  /// not assessed.
  std::string obstacle = {};
  /// The buffers that are stated to be smaller than their types.
  std::vector<Clue> shortBuffers = {};
};

/// Runs the engine on each launch of `kernel`, at the subgroup size that the
/// kernel requires, or else at each of the `offered` ones. It does nothing if
/// `options` ask for no rule that needs the engine.
KernelAssessment assessKernel(const Kernel &kernel, uint32_t offered,
                              const CheckOptions &options);

/// An operation that may need more lanes than a subgroup has, or fewer.
struct LaneHazard {
  LaneUse use;
  Fault::Certainty certainty = Fault::Certainty::Certain;
  std::vector<Clue> clues = {};
};

/// Hazards in a form that names no device.
struct KernelHazards {
  std::vector<Fault> faults;
  std::vector<LaneHazard> lanes;
};

/// The hazards of all launches, each with the subgroup sizes at which it
/// arises.
KernelHazards collectHazards(const Kernel &kernel,
                             const KernelAssessment &assessment);

/// The cooperative matrices whose offset or stride Vulkan does not allow.
std::vector<Fault> findMisalignedMatrices(const Behaviour &behaviour);

/// Such as "kernel 'k' reads lane 16".
std::string describe(const Kernel &kernel, const LaneUse &use);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_KERNELHAZARDS_H

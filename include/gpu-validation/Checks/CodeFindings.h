//===- CodeFindings.h - What a kernel's code shows ------------------------===//

#ifndef GPU_VALIDATION_CHECKS_CODEFINDINGS_H
#define GPU_VALIDATION_CHECKS_CODEFINDINGS_H

#include "gpu-validation/Checks/Checks.h"

namespace mlir::gpu_validation {

/// What is proved of one launch at some subgroup sizes.
struct SizedProofs {
  uint32_t sizes;
  unsigned launch;
  Proofs proofs;
  std::vector<Caveat> conditions = {}, gaps = {};
};

/// What holds of a kernel on any device that has the subgroup sizes.
struct CodeFindings {
  /// Each has the sizes at which it arises, and none has been worded.
  std::vector<Finding> findings;
  std::vector<SizedProofs> proofs;
};

/// Runs the engine on each launch of `kernel` at each of `sizes`, if `options`
/// ask for a rule that needs it, and locates what it finds. Without a `device`,
/// it is for any that Vulkan has.
CodeFindings assessKernel(const Kernel &kernel, uint32_t sizes,
                          const Device *device, const CheckOptions &options);

/// Prints the engine's trace of each launch, at the largest subgroup size that
/// `kernel` may meet on `device`.
void printTraces(const Kernel &kernel, const Device &device,
                 const CheckOptions &options, raw_ostream &out);

/// The findings of `kernel` that rest on the number of lanes, and that its
/// needs show with no engine.
std::vector<Finding> findStatedLaneFaults(const Kernel &kernel);
/// The cooperative matrices whose rows or columns are not aligned.
std::vector<Finding> findMisalignedMatrices(const Behaviour &behaviour);

/// Joins the findings that differ only in their subgroup sizes. One that arises
/// alike at all the `assessed` sizes does not depend on them, and loses its
/// mask.
void joinSubgroupSizes(std::vector<Finding> &findings, uint32_t assessed);
/// The sizes that a host should avoid if it can choose, because of `findings`.
uint32_t getBreakingSubgroupSizes(ArrayRef<Finding> findings);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_CODEFINDINGS_H

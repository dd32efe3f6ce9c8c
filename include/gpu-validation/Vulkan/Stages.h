//===- Stages.h - What only some stages may do ----------------------------===//

#ifndef GPU_VALIDATION_VULKAN_STAGES_H
#define GPU_VALIDATION_VULKAN_STAGES_H

#include "gpu-validation/Device/Vocabulary.h"
#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/ADT/Twine.h"

namespace mlir::gpu_validation::vulkan {

/// The mask that holds `stages`.
template <typename... Stages>
constexpr uint32_t maskOf(Stages... stages) {
  return (llvm::to_underlying(stages) | ...);
}

/// The stages in which something that a shader does is allowed.
struct StageRestriction {
  bool allows(Stage stage) const { return stages & maskOf(stage); }

  /// A mask of `Stage` values.
  uint32_t stages;
  /// Such as "a workgroup barrier".
  std::string subject;
  llvm::StringRef vuid = {};
};

/// For anything that exists only where invocations run in workgroups.
StageRestriction restrictToWorkgroups(const llvm::Twine &subject);
StageRestriction
restrictWorkgroupMemory(const llvm::Twine &subject = "workgroup memory");
StageRestriction
restrictWorkgroupBarrier(const llvm::Twine &subject = "a workgroup barrier");
/// For a memory scope of Workgroup.
StageRestriction restrictWorkgroupScope(const llvm::Twine &subject);
StageRestriction
restrictMatrix(const llvm::Twine &subject = "a cooperative matrix");

/// What using a SPIR-V builtin needs.
struct BuiltInRequirement {
  /// Its subject names the builtin, even if every stage has that.
  StageRestriction restriction;
  std::optional<SubgroupFeature> subgroupFeature;
};
/// Nullopt for a builtin that needs nothing, or that is not known.
std::optional<BuiltInRequirement> lookupBuiltIn(uint32_t builtIn);

/// The stage of a SPIR-V execution model, or nullopt if Vulkan has none.
std::optional<Stage> getStage(uint32_t executionModel);

} // namespace mlir::gpu_validation::vulkan

#endif // GPU_VALIDATION_VULKAN_STAGES_H

//===- Capabilities.h - SPIR-V capabilities in Vulkan ---------------------===//
//
// What a device must offer before a binary may declare a SPIR-V capability or
// extension (Vulkan specification, "Vulkan Environment for SPIR-V").
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_VULKAN_CAPABILITIES_H
#define GPU_VALIDATION_VULKAN_CAPABILITIES_H

#include "gpu-validation/Device/Vocabulary.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::gpu_validation {

/// A capability or extension and the ways to enable it. One that has neither
/// features nor a subgroup class, and is not forbidden, is always available.
struct Enablers {
  llvm::StringRef name;
  /// Any one of these is enough. The most common one comes first.
  llvm::ArrayRef<Feature> features;
  /// The class of subgroup operations that a capability stands for.
  std::optional<SubgroupFeature> subgroupFeature;
  /// Vulkan never allows it.
  bool forbidden = false;
};

/// Nullopt for a capability number that this table does not know.
std::optional<Enablers> lookupCapability(uint32_t capability);
/// Nullopt for an extension, such as "SPV_KHR_8bit_storage", that this table
/// does not know.
std::optional<Enablers> lookupExtension(llvm::StringRef extension);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_VULKAN_CAPABILITIES_H

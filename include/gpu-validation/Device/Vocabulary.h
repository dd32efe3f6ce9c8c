//===- Vocabulary.h - Vulkan's names for things ---------------------------===//
//
// The words that kernels and devices share: limits, features, subgroup
// operation classes and stages.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_DEVICE_VOCABULARY_H
#define GPU_VALIDATION_DEVICE_VOCABULARY_H

#include "gpu-validation/Support/Spelling.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace mlir::gpu_validation {

enum class Limit : uint8_t {
#define LIMIT(name) name,
#include "gpu-validation/Device/Fields.def"
};

/// A Vulkan feature, boolean property or extension.
enum class Feature : uint16_t {
#define FEATURE(name) name,
#include "gpu-validation/Device/Fields.def"
};

/// A class of subgroup operations, as its `VkSubgroupFeatureFlagBits` value.
enum class SubgroupFeature : uint32_t {
  Basic = 0x1,
  Vote = 0x2,
  Arithmetic = 0x4,
  Ballot = 0x8,
  Shuffle = 0x10,
  ShuffleRelative = 0x20,
  Clustered = 0x40,
  Quad = 0x80,
  Partitioned = 0x100,
  Rotate = 0x200,
  RotateClustered = 0x400,
};

/// A shader stage, as its `VkShaderStageFlagBits` value.
enum class Stage : uint32_t {
  Vertex = 0x1,
  TessellationControl = 0x2,
  TessellationEvaluation = 0x4,
  Geometry = 0x8,
  Fragment = 0x10,
  Compute = 0x20,
  Task = 0x40,
  Mesh = 0x80,
  RayGeneration = 0x100,
  AnyHit = 0x200,
  ClosestHit = 0x400,
  Miss = 0x800,
  Intersection = 0x1000,
  Callable = 0x2000,
};

/// Whether invocations of `stage` run in workgroups.
inline bool hasWorkgroups(Stage stage) {
  return stage == Stage::Compute || stage == Stage::Task ||
         stage == Stage::Mesh;
}

/// A version of Vulkan or SPIR-V, without its patch number.
struct Version {
  unsigned majorNumber = 1;
  unsigned minorNumber = 0;

  /// Such as "1.3".
  std::string str() const {
    return std::to_string(majorNumber) + "." + std::to_string(minorNumber);
  }
  friend bool operator<(Version a, Version b) {
    return std::pair(a.majorNumber, a.minorNumber) <
           std::pair(b.majorNumber, b.minorNumber);
  }
  friend bool operator==(Version a, Version b) { return !(a < b) && !(b < a); }
};

/// The shape and component types of a cooperative matrix product. Types are
/// spelled "f16", "f32", "si8", "ui32" and so on.
struct MatrixShape {
  uint32_t m = 0, n = 0, k = 0;
  std::string a, b, c, result;
};

llvm::StringRef getName(Limit limit);
llvm::StringRef getName(Feature feature);
/// Such as "shuffle_relative".
llvm::StringRef getName(SubgroupFeature feature);
/// Such as "compute" or "tessellation_control".
llvm::StringRef getName(Stage stage);

std::optional<Feature> parseFeature(llvm::StringRef name);
std::optional<SubgroupFeature> parseSubgroupFeature(llvm::StringRef name);
std::optional<Stage> parseStage(llvm::StringRef name);

/// The classes in a `VkSubgroupFeatureFlags` mask, in the order of their bits.
llvm::SmallVector<SubgroupFeature> getSubgroupFeatures(uint32_t mask);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DEVICE_VOCABULARY_H

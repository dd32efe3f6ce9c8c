//===- Needs.h - What code asks of a device -------------------------------===//
//
// Facts about a piece of code, each with the location that causes it. Within a
// Kernel, the location of a fact in a called function is a CallSiteLoc.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_NEEDS_H
#define GPU_VALIDATION_KERNEL_NEEDS_H

#include "gpu-validation/Device/Vocabulary.h"
#include "gpu-validation/Kernel/Locations.h"
#include "gpu-validation/Support/Quantity.h"
#include "gpu-validation/Support/SubgroupSizes.h"
#include "mlir/IR/Location.h"

#include <vector>

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

namespace vulkan {
struct FeatureRequirement;
struct StageRestriction;
} // namespace vulkan

/// A place that helps to explain a fact.
struct Clue {
  Location location;
  std::string message;
};

struct FeatureNeed {
  /// Any one of these serves. Reports name the first.
  llvm::SmallVector<Feature, 2> anyOf;
  Location location;
  /// Completes "kernel 'k' needs shaderFloat16 for ...": "f16 arithmetic".
  std::string purpose;
  /// Empty for a need that follows from declaring a capability.
  llvm::StringRef vuid = {};
};

struct SubgroupNeed {
  SubgroupFeature feature;
  Location location;
  /// Such as "'gpu.subgroup_reduce'".
  std::string purpose;
  /// This entry point has no operation of the class, so its stage does not
  /// matter. It only reads a builtin, or its binary declares the class.
  bool declaredOnly = false;
};

/// A least SPIR-V version.
struct VersionNeed {
  Version version;
  Location location;
  std::string purpose;
};

/// An operation that needs lanes, as a stored import records it.
struct LaneUse {
  enum class Kind : uint8_t { ClusterSize, LaneIndex };
  Kind kind;
  Quantity value;
  Location location;
  /// The subgroup sizes at which it runs with this value, as a mask.
  uint32_t sizes = allSubgroupSizes;
};

/// A cooperative matrix type or product. A type leaves the dimension and the
/// components that it does not fix zero and empty. A signless integer is
/// spelled "i8" and matches either sign.
struct MatrixUse {
  MatrixShape shape;
  Location location;
  bool workgroupScope = false;
  /// The specialization constants on whose defaults the shape rests.
  std::vector<std::string> constants = {};
};

/// Something that only some stages may do.
struct StageUse {
  /// A mask of `Stage` values.
  uint32_t stages;
  Location location;
  /// Such as "a workgroup barrier".
  std::string subject;
  llvm::StringRef vuid = {};
};

/// How much a stage uses of something that devices limit.
struct StageAmount {
  /// ShaderOps.td describes each.
  enum class Kind : uint8_t {
    InputLocations,
    OutputLocations,
    InterStageVariables,
    VertexAttributes,
    TexelOffset,
    GatherOffset,
    TextureSamplerPairs,
    MeshVertices,
    MeshPrimitives,
    PayloadBytes,
  };
  Kind kind;
  Quantity value;
  Location location;
};

/// Such as "input_locations".
llvm::StringRef getName(StageAmount::Kind kind);

struct WorkgroupVariable {
  Location location;
  /// Empty if it has none.
  std::string name;
  /// With no padding; a boolean takes four bytes.
  Quantity packedBytes;
  /// The std430 size, which WGSL's layout also gives, and its alignment.
  Quantity std430Bytes;
  int64_t alignment = 4;
  /// An explicit-layout block. All such blocks share their memory.
  bool aliased = false;
  /// The sizes are for one invocation, and scale with the workgroup.
  bool perInvocation = false;
  /// It is `gpu.dynamic_shared_memory`, whose size a launch gives.
  bool sizedByLaunch = false;
  /// Variables with the same non-null identity count once.
  const void *identity = nullptr;
  /// Each call of its function allocates it anew, which makes `copies` of it.
  bool isPerCall = false;
  int64_t copies = 1;
  /// Its size on CUDA and ROCm, where an `index` takes 8 bytes and an `i1` one.
  Quantity chipBytes = {};
};

/// A variable of which each invocation has its own.
struct PrivateVariable {
  Location location;
  /// Empty if it has none.
  std::string name;
  /// The std430 size, which WGSL's layout also gives.
  Quantity bytes;
  /// The function that declares it. Empty for a variable at module scope.
  std::string function = {};
  /// Its size on CUDA and ROCm.
  Quantity chipBytes = {};
};

struct Binding {
  enum class Kind : uint8_t {
    StorageBuffer,
    UniformBuffer,
    StorageImage,
    SampledImage,
    Sampler,
    CombinedImageSampler,
    StorageTexelBuffer,
    UniformTexelBuffer,
    InputAttachment,
    AccelerationStructure,
    /// WGSL's `texture_external`.
    ExternalTexture,
  };
  Kind kind;
  Location location;
  uint32_t set = 0;
  uint32_t binding = 0;
  /// Empty if it has none.
  std::string name = {};
  /// The length of a descriptor array.
  Quantity count = Quantity::known(1);
  /// The least range of a buffer: the size of its fixed part.
  Quantity bytes = Quantity::known(0);
  /// Set if an op gives the buffer. Those with the same identity count once.
  const void *identity = nullptr;
  /// False if that op states no binding, so that a free one must be chosen.
  bool isNumbered = true;
};

/// Such as "storage_buffer".
llvm::StringRef getName(Binding::Kind kind);

struct PushConstants {
  Location location;
  /// The offset of the last member plus its size.
  Quantity bytes;
};

/// The facts about one function, or about all that an entry point reaches.
struct Needs {
  /// The defects that need no device to show.
  std::vector<Finding> faults;
  std::vector<FeatureNeed> features;
  std::vector<SubgroupNeed> subgroups;
  std::vector<VersionNeed> versions;
  std::vector<LaneUse> lanes;
  std::vector<MatrixUse> matrices;
  std::vector<StageUse> stageUses;
  std::vector<StageAmount> amounts;
  std::vector<WorkgroupVariable> workgroupVariables;
  std::vector<PrivateVariable> privateVariables;
  std::vector<Binding> bindings;
  std::vector<PushConstants> pushConstants;
  /// The first write to a buffer or an image in SPIR-V. What that needs depends
  /// on the stage, which a function does not know.
  std::optional<Location> resourceWrite;
  /// The first op that works only on a chip with clusters of workgroups.
  std::optional<Location> clusterUse;
  /// The first op that gives a value of which nothing is known, with advice.
  std::optional<Clue> unexplainedValue;

  /// These keep only the first place that needs a thing, and cost little when
  /// it is needed again.
  void require(llvm::ArrayRef<Feature> anyOf, Location location,
               const llvm::Twine &purpose, llvm::StringRef vuid = {});
  void require(const vulkan::FeatureRequirement &requirement,
               Location location);
  /// Every class implies `Basic`.
  void require(SubgroupFeature feature, Location location,
               const llvm::Twine &purpose);
  /// For a builtin or a directive of the class, which any stage may have.
  void requireAvailable(SubgroupFeature feature, Location location,
                        const llvm::Twine &purpose);
  void require(Version version, Location location, const llvm::Twine &purpose);
  void require(const vulkan::StageRestriction &restriction, Location location);
  /// What declaring a SPIR-V capability or extension needs.
  void requireCapability(uint32_t capability, Location location);
  void requireExtension(llvm::StringRef extension, Location location);
  /// The stages and the subgroup class that using a SPIR-V builtin needs.
  void requireBuiltIn(uint32_t builtIn, Location location);

  /// What the write to a resource and the quad operations need in `stage`.
  void requireInStage(Stage stage);

  /// Adds the facts of `other`, which is reached through `calls` if given.
  void merge(const Needs &other, LocationAttr calls = {});
  bool empty() const;

  /// `VkSubgroupFeatureFlags`.
  uint32_t getSubgroupMask() const;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_NEEDS_H

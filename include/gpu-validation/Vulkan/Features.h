//===- Features.h - The features that types and operations need -----------===//
//
// The rules and their VUIDs are those of "Runtime SPIR-V Validation", in the
// Vulkan specification's appendix "Vulkan Environment for SPIR-V". A reader
// says what it found, and passes the name by which its input spells the
// operation.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_VULKAN_FEATURES_H
#define GPU_VALIDATION_VULKAN_FEATURES_H

#include "gpu-validation/Device/Vocabulary.h"
#include "llvm/ADT/Twine.h"

namespace mlir::gpu_validation::vulkan {

/// What a device must offer for something that a shader does.
struct FeatureRequirement {
  /// Any one of these serves. Empty if every device will do.
  llvm::SmallVector<Feature, 2> anyOf = {};
  /// Completes "kernel 'k' needs shaderFloat16 for ...".
  std::string purpose = {};
  llvm::StringRef vuid = {};
};

/// The kinds of memory whose rules differ.
enum class Storage : uint8_t {
  StorageBuffer,
  UniformBuffer,
  PushConstants,
  Workgroup,
  Image
};

/// The kind of block that a variable of a SPIR-V storage class holds, if any,
/// given the decorations of its type.
std::optional<Storage> getBlockStorage(uint32_t storageClass, bool isBlock,
                                       bool isBufferBlock);

/// Such as "a storage buffer". Workgroup memory is named as a block, since only
/// blocks have rules for their contents.
llvm::StringRef describeBlock(Storage storage);

/// A scalar type. Anything but a number has no bits.
struct NumberType {
  bool isFloat = false;
  unsigned bits = 0;
};

/// The number of the capability for arithmetic on `type`, if it needs one.
std::optional<uint32_t> getArithmeticCapability(NumberType type);
/// The number of the capability for elements of `bits` bits in a block.
std::optional<uint32_t> getStorageCapability(Storage storage, unsigned bits);

/// For elements of `bits` bits in a block. The feature for 8 bits also serves
/// for 16, but only in a binary that does not declare the capability for 16.
FeatureRequirement forNarrowStorage(Storage storage, unsigned bits,
                                    bool declaresCapability = true);

/// The groups of atomics that have features of their own for floats.
enum class AtomicKind : uint8_t { Other, FloatAdd, FloatMinMax };
FeatureRequirement forAtomic(Storage storage, NumberType type, AtomicKind kind,
                             const llvm::Twine &operation);

FeatureRequirement forSubgroupType(NumberType type,
                                   const llvm::Twine &operation);
/// For a broadcast from a lane that is not a constant.
FeatureRequirement forDynamicBroadcast(const llvm::Twine &operation,
                                       bool isQuad = false);
FeatureRequirement forClusteredRotation(const llvm::Twine &operation);
FeatureRequirement forQuadOperation(Stage stage, const llvm::Twine &operation);

/// For inserting, extracting, reversing or counting bits.
FeatureRequirement forBitFieldOperation(unsigned bits,
                                        const llvm::Twine &operation);
FeatureRequirement forClock(bool isOfSubgroup);
/// `scope` is the number of a SPIR-V scope.
FeatureRequirement forMemoryScope(uint32_t scope, bool usesVulkanMemoryModel);
/// `mode` is the number of a SPIR-V execution mode, and `operand` its first.
FeatureRequirement forExecutionMode(uint32_t mode, uint32_t operand);
FeatureRequirement forWorkgroupInitializer();

/// For a write to a storage buffer or a storage image.
FeatureRequirement forResourceWrite(Stage stage);

/// The arrays of descriptors whose indexing has features of its own. Samplers
/// count as sampled images.
enum class DescriptorArray : uint8_t {
  UniformBuffers,
  SampledImages,
  StorageBuffers,
  StorageImages
};
/// For an index that is not a constant.
FeatureRequirement forDynamicIndex(DescriptorArray array);

/// For an `Offset` image operand, which need not be constant, on an instruction
/// that is no gather.
FeatureRequirement forVariableTexelOffset(const llvm::Twine &operation);
FeatureRequirement forUnsizedUniformArray();

FeatureRequirement forWorkgroupMatrix();
/// For any cooperative matrix in a binary of this version.
FeatureRequirement forMatrixIn(Version version);

} // namespace mlir::gpu_validation::vulkan

#endif // GPU_VALIDATION_VULKAN_FEATURES_H

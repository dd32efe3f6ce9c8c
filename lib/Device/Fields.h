//===- Fields.h - The table of fields, and a device's values --------------===//
//
// Every numeric field of a device is a slot of one table, which drives `set`,
// device files and printing alike.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_FIELDS_H
#define GPU_VALIDATION_LIB_DEVICE_FIELDS_H

#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Device/Device.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"

#include <array>
#include <vector>

namespace mlir::gpu_validation {

/// Up to three numbers: a limit, a mask, a truth value or a version's parts.
using Numbers = std::array<uint32_t, 3>;

enum class FieldKind : uint8_t {
  Version,
  Number,
  /// A number that may be zero.
  Count,
  /// A number below zero, which is kept without its sign.
  Negative,
  Axes,
  Operations,
  Stages,
  Feature,
  Extension,
};

/// Stands for a minor version of Vulkan that no device has.
constexpr uint32_t never = UINT32_MAX;

/// The Vulkan structure that holds a limit or a feature.
struct Structure {
  /// Without the prefix "VkPhysicalDevice". Empty if the field is not Vulkan's.
  llvm::StringRef name;
  /// The extension that brings it, without "VK_"; may be empty.
  llvm::StringRef extension;
  /// The minor version of Vulkan that brings it.
  uint32_t coreMinor = never;
};

struct SlotInfo {
  llvm::StringRef name;
  FieldKind kind = FieldKind::Number;
  /// From this minor version of Vulkan on, every device has the feature.
  uint32_t guaranteedMinor = never;
  Structure structure;

  bool isVulkans() const {
    return kind == FieldKind::Extension || !structure.name.empty();
  }
  bool isBoolean() const {
    return kind == FieldKind::Feature || kind == FieldKind::Extension;
  }
};

/// A field's index in the table. A field that implies others precedes them.
using Slot = unsigned;

namespace slot {
enum : Slot {
  apiVersion,
  spirvVersion,
  vendorID,
#define LIMIT(name) name,
#include "gpu-validation/Device/Fields.def"
  subgroupSupportedOperations,
  subgroupSupportedStages,
  requiredSubgroupSizeStages,
#define FEATURE(name) name,
#include "gpu-validation/Device/Fields.def"
  count,
  firstLimit = vendorID + 1,
  endOfLimits = subgroupSupportedOperations,
  firstFeature = requiredSubgroupSizeStages + 1,
};
} // namespace slot

inline Slot getSlot(Limit limit) { return slot::firstLimit + Slot(limit); }
inline Slot getSlot(Feature feature) {
  return slot::firstFeature + Slot(feature);
}

const SlotInfo &getField(Slot index);
std::optional<Slot> findField(llvm::StringRef name);

// The fields that are not slots. The last two change features in bulk:
// `features` lists some that are present, and `unknownFeatures` all that stay
// unknown, so that every other one not yet stated is absent.
constexpr llvm::StringRef nameField = "name";
constexpr llvm::StringRef portableField = "portable";
constexpr llvm::StringRef shapesField = "cooperativeMatrixShapes";
constexpr llvm::StringRef featuresField = "features";
constexpr llvm::StringRef unknownField = "unknownFeatures";

/// The classes of subgroup operations that a feature decides. They are kept as
/// that feature alone, so that the two cannot disagree.
constexpr std::pair<SubgroupFeature, Slot> classesWithFeatures[] = {
    {SubgroupFeature::Partitioned, slot::shaderSubgroupPartitioned},
    {SubgroupFeature::Rotate, slot::shaderSubgroupRotate},
    {SubgroupFeature::RotateClustered, slot::shaderSubgroupRotateClustered},
};

/// The bits of `subgroupSupportedOperations` that no feature decides.
constexpr uint32_t plainClasses = 0xff;

/// What a source states: a value for some of the slots.
using Stated = std::array<std::optional<Numbers>, slot::count>;

/// The features that a device must have because of what `stated` says that it
/// has, or because of an extension for which `isListed` holds.
llvm::SmallVector<Slot>
getMandatoryFeatures(const Stated &stated,
                     llvm::function_ref<bool(llvm::StringRef)> isListed = {});

/// All that is known of a device.
struct DeviceFields {
  std::string name;
  /// The built-in profile that the device started as; empty for a file's.
  llvm::StringRef profile;
  bool portable = true;
  bool webgpu = false;
  Stated stated;
  std::vector<MatrixShape> matrixShapes;
  /// If it stands for several chips, the limits that hold on all of them.
  std::optional<ChipLimits> commonChipLimits;

  /// The stated value, or else the core minimum.
  Numbers get(Slot index) const;
  /// What every device of this Vulkan version has.
  Numbers getCoreMinimum(Slot index) const;
  /// The whole of `subgroupSupportedOperations`.
  uint32_t getOperations() const;
  uint32_t getVulkanMinor() const;
  /// Whether the feature in `index` is neither stated nor guaranteed.
  bool isOpen(Slot index) const { return !stated[index] && !get(index)[0]; }

  /// As `Device::set`, but may leave a part of the change behind on failure.
  llvm::Error set(llvm::StringRef field, llvm::StringRef value);

  static const DeviceFields &of(const Device &device) { return *device.fields; }
  Device takeDevice() {
    return Device(std::make_shared<const DeviceFields>(std::move(*this)));
  }
};

/// Fails unless `size` is a power of two that a subgroup can have.
llvm::Error verifySubgroupSize(uint64_t size);

inline bool isSubgroupSize(Slot index) {
  return index == slot::subgroupSize || index == slot::minSubgroupSize ||
         index == slot::maxSubgroupSize;
}

inline bool isUpdateAfterBindLimit(Slot index) {
  return index >= slot::maxPerStageDescriptorUpdateAfterBindStorageBuffers &&
         index <= slot::maxPerStageUpdateAfterBindResources;
}

/// The names of the bits of `mask`, which is of kind Operations or Stages.
llvm::SmallVector<llvm::StringRef> getFlagNames(FieldKind kind, uint32_t mask);
/// The bit called `name` in a mask of kind Operations or Stages.
std::optional<uint32_t> parseFlag(FieldKind kind, llvm::StringRef name);

inline llvm::Error makeError(const llvm::Twine &message) {
  return llvm::createStringError(message);
}

/// "; did you mean 'x'?", or nothing if no candidate is near `name`.
std::string suggestName(llvm::StringRef name,
                        llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_FIELDS_H

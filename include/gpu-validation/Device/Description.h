//===- Description.h - A device as data and as text -----------------------===//
//
// Lists, rebuilds, prints and saves devices. Not part of the installed API.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_DEVICE_DESCRIPTION_H
#define GPU_VALIDATION_DEVICE_DESCRIPTION_H

#include "gpu-validation/Device/Device.h"
#include "llvm/Support/JSON.h"

#include <vector>

namespace mlir::gpu_validation {

/// As `Device::load`. The files that the device comes from are added to
/// `files`.
llvm::Expected<Device> loadDevice(llvm::StringRef description,
                                  std::vector<std::string> &files);

/// One field of a device. The value is a boolean, a number, a string, or a list
/// of numbers or of strings.
struct FieldValue {
  llvm::StringRef name;
  llvm::json::Value value;
  /// False where the device's source is silent and the value is the core
  /// minimum.
  bool stated = true;
};

/// Every field of `device`: name, versions, limits, flags, then features.
std::vector<FieldValue> listFields(const Device &device);

/// `value` as `Device::set` takes it: a list is joined by commas.
std::string toSettingText(const llvm::json::Value &value);

/// A field's name and its value as `Device::set` takes it.
using TextSetting = std::pair<llvm::StringRef, std::string>;

/// Applies settings that have no order of their own, such as a dictionary's. A
/// field that changes several others, such as `subgroupSize`, goes before them.
llvm::Error applyUnordered(Device &device, std::vector<TextSetting> settings);

/// A built-in profile and the overrides that turn it into some device.
struct Recipe {
  llvm::StringRef profile;
  std::vector<FieldValue> overrides;
};

/// The recipe for exactly `device`. Its overrides may go through `Device::set`
/// in their order, or through `applyUnordered`.
Recipe getRecipe(const Device &device);

/// `device`, as it is read from a profile whose `subgroupSize` is `size`.
Device withLeastUsualSubgroupSize(const Device &device, uint32_t size);

/// The Vulkan versions that matter to a feature or extension.
struct FeatureVersions {
  /// The oldest version on which a device can offer it.
  Version available;
  /// From this version on every device has it.
  std::optional<Version> guaranteed;
};
FeatureVersions getVersions(Feature feature);

/// A line for each built-in profile.
void printProfileList(llvm::raw_ostream &os);
/// The fields of `device`, with a mark on those that its source does not state.
void printDevice(const Device &device, llvm::raw_ostream &os);
/// `{"version": 1, "devices": [...]}`. Beside its fields, each device has the
/// names of those that are `unstated`.
void printDevicesAsJSON(llvm::ArrayRef<Device> devices, llvm::raw_ostream &os);
/// The reference page for the built-in profiles, in Markdown.
void printProfileReference(llvm::raw_ostream &os);

/// Writes a Vulkan Profiles file whose one profile, `VP_<AUTHOR>_<name>`, asks
/// for `device`: a core profile with raised limits and added features.
///
/// `Device::load` reads the same figures back, with two exceptions. The file
/// has no place for cooperative matrix shapes. It holds the range of subgroup
/// sizes only if a host may require one, and otherwise the usual size.
void writeVulkanProfile(const Device &device, llvm::StringRef profileName,
                        llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DEVICE_DESCRIPTION_H

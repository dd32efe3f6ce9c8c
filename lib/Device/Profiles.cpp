//===- Profiles.cpp - Finding and building a built-in profile -------------===//

#include "Profiles.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

static auto getProfiles() {
  return concat<const Profile>(getKhronosProfiles(), getAndroidProfiles(),
                               getDesktopProfiles(), getWebGPUProfiles(),
                               getSoftwareDevices(), getDesktopDevices(),
                               getMobileDevices());
}

const Profile *gpu_validation::findProfile(StringRef name) {
  for (const Profile &profile : getProfiles())
    if (name.equals_insensitive(profile.name))
      return &profile;
  for (const Profile &chip : getChips())
    if (name.equals_insensitive(chip.name))
      return &chip;
  return nullptr;
}

StringRef gpu_validation::getCoreProfile(uint32_t minor) {
  // The core profiles come first, in order.
  return getKhronosProfiles()[std::min(minor, 4u)].name;
}

ArrayRef<StringRef> Device::getProfileNames() {
  static const SmallVector<StringRef> names(map_range(
      getProfiles(), [](const Profile &profile) { return profile.name; }));
  return names;
}

Expected<Device> Device::getProfile(StringRef name) {
  const Profile *profile = findProfile(name);
  if (!profile)
    return makeError("unknown device '" + name + "'" +
                     suggestName(name, getProfileNames()));
  DeviceFields fields;
  fields.name = profile->name;
  fields.profile = profile->name;
  fields.webgpu = profile->name.starts_with("webgpu");
  for (const Setting &setting :
       concat<const Setting>(profile->base, profile->settings))
    cantFail(fields.set(setting.field, setting.value));
  return fields.takeDevice();
}

Device Device::getDefault() { return cantFail(getProfile("vulkan1.1")); }

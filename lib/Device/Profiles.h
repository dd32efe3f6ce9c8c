//===- Profiles.h - The built-in profiles ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_PROFILES_H
#define GPU_VALIDATION_LIB_DEVICE_PROFILES_H

#include "Fields.h"

namespace mlir::gpu_validation {

/// A field and its value, as `Device::set` takes them.
struct Setting {
  llvm::StringRef field;
  llvm::StringRef value;
};

struct Profile {
  llvm::StringRef name;
  llvm::StringRef summary;
  /// Where the figures come from.
  llvm::StringRef source;
  /// What the source states. Core features go without saying.
  llvm::ArrayRef<Setting> settings;
  /// Settings shared with another profile, which are applied first.
  llvm::ArrayRef<Setting> base = {};
};

/// The files in Profiles/. The first four stand for many devices, and the rest
/// for real ones.
llvm::ArrayRef<Profile> getKhronosProfiles();
llvm::ArrayRef<Profile> getAndroidProfiles();
llvm::ArrayRef<Profile> getDesktopProfiles();
llvm::ArrayRef<Profile> getWebGPUProfiles();
llvm::ArrayRef<Profile> getSoftwareDevices();
llvm::ArrayRef<Profile> getDesktopDevices();
llvm::ArrayRef<Profile> getMobileDevices();
/// CUDA's and ROCm's chips, which can be named but are in no list of profiles.
llvm::ArrayRef<Profile> getChips();

/// Null unless `name`, in any letter case, is a built-in profile's.
const Profile *findProfile(llvm::StringRef name);

/// The name of the profile for Vulkan 1.`minor`, or for the newest one known.
llvm::StringRef getCoreProfile(uint32_t minor);

/// Parses "1.3" or "1.3.230", and drops the patch number.
std::optional<Numbers> parseVersion(llvm::StringRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_PROFILES_H

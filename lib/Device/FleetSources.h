//===- FleetSources.h - Where a fleet is read from ------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_FLEETSOURCES_H
#define GPU_VALIDATION_LIB_DEVICE_FLEETSOURCES_H

#include "gpu-validation/Device/Fleet.h"

namespace mlir::gpu_validation {

constexpr llvm::StringRef systemNames[] = {
    "android", "bsd", "ios", "linux", "macos", "windows", "unknown"};
/// The key that marks a condensed fleet, whose value is the format's version.
constexpr llvm::StringRef condensedFleetKey = "gpu-validation-fleet";

/// Gives `device` the name by which messages call a member.
Fleet::Member makeMember(llvm::StringRef model, llvm::StringRef system,
                         const Device &device);

llvm::Expected<Fleet> readFleetFolder(llvm::StringRef folder,
                                      Fleet::ForEach forEach);
llvm::Expected<Fleet> readCondensedFleet(llvm::StringRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_FLEETSOURCES_H

//===- DeviceFile.h - Reading device files --------------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_DEVICEFILE_H
#define GPU_VALIDATION_LIB_DEVICE_DEVICEFILE_H

#include "gpu-validation/Device/Device.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::gpu_validation {

/// Reads the output of `vulkaninfo --json`, a report of gpuinfo.org or a Vulkan
/// Profiles file. `profile` may be empty if the file has just one.
llvm::Expected<Device> loadDeviceFile(llvm::StringRef path,
                                      llvm::StringRef profile);

/// The same for a file in memory. Required profiles that it does not hold are
/// sought in `folder`, unless that is empty.
llvm::Expected<Device> parseDeviceFile(std::unique_ptr<llvm::MemoryBuffer> file,
                                       llvm::StringRef profile,
                                       llvm::StringRef folder);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_DEVICEFILE_H

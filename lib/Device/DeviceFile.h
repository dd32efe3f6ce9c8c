//===- DeviceFile.h - Reading device files --------------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_DEVICEFILE_H
#define GPU_VALIDATION_LIB_DEVICE_DEVICEFILE_H

#include "Statements.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::gpu_validation {

/// The largest real files have half a megabyte.
constexpr uint64_t maxDeviceFileBytes = 16 << 20;

/// Reads the output of `vulkaninfo --json`, a report of gpuinfo.org or a Vulkan
/// Profiles file. `profile` may be empty if the file has just one. The files
/// that the device comes from are added to `files`.
llvm::Expected<Device> loadDeviceFile(llvm::StringRef path,
                                      llvm::StringRef profile,
                                      std::vector<std::string> &files);

/// The same for a file in memory. Required profiles that it does not hold are
/// sought in `folder`, unless that is empty. `identity`, if given, receives
/// what the file says of which device it describes.
llvm::Expected<Device> parseDeviceFile(std::unique_ptr<llvm::MemoryBuffer> file,
                                       llvm::StringRef profile,
                                       llvm::StringRef folder,
                                       Identity *identity = nullptr);

/// Gives nullopt unless `text` is a well-formed raw report of gpuinfo.org.
llvm::Expected<std::optional<Statements>> readRawReport(llvm::StringRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_DEVICEFILE_H

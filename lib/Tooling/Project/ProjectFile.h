//===- ProjectFile.h - What gpu-validation.yaml says ----------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_PROJECTFILE_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_PROJECTFILE_H

#include "gpu-validation/Tooling/Settings.h"

namespace mlir::gpu_validation {

/// A device as the project file or a flag names it.
struct DeviceRequest {
  /// What others call it by.
  StringRef getKey() const { return name.empty() ? description : name; }

  /// As `Device::load` takes it, or "all". If it is empty, the IR decides.
  std::string description;
  /// Empty, unless the user gives it one.
  std::string name = {};
  std::vector<std::string> overrides = {};
  SourceLocation location = {};
};

struct ProjectFile {
  struct Entry {
    SourceLocation location;
    std::vector<std::pair<PathPattern, SourceLocation>> files;
    std::vector<PathPattern> excluded;
    /// If there are none, those of the project hold.
    std::vector<DeviceRequest> devices;
    Settings settings;
  };

  /// Empty for the current folder.
  std::string folder;
  std::vector<DeviceRequest> devices;
  /// What holds for every entry.
  Settings settings;
  std::vector<Entry> entries;
  std::string baseline;
  std::string cacheFolder;
};

llvm::Expected<ProjectFile> readProjectFile(StringRef path);
/// The same for decoded text, whose identifier is its path.
llvm::Expected<ProjectFile> parseProjectFile(llvm::MemoryBufferRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_PROJECTFILE_H

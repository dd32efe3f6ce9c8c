//===- Fleet.h - Many real devices at once --------------------------------===//

#ifndef GPU_VALIDATION_DEVICE_FLEET_H
#define GPU_VALIDATION_DEVICE_FLEET_H

#include "gpu-validation/Device/Device.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace mlir::gpu_validation {

/// The models of GPU in a folder of device files, each once for each operating
/// system, as its newest file describes it.
struct Fleet {
  struct Member {
    /// Such as "Arm", or the PCI identifier of a vendor that is not known.
    std::string getVendor() const;

    /// Such as "Mali-G52 MC2".
    std::string model;
    /// "android", "bsd", "ios", "linux", "macos", "windows" or "unknown".
    std::string system;
    /// Its name has the model and the system.
    Device device;
    /// How many files describe it, which hints at how common it is.
    size_t fileCount = 1;
  };

  /// Calls its function for each index below a count, on any threads.
  using ForEach =
      llvm::function_ref<void(size_t, llvm::function_ref<void(size_t)>)>;

  /// Whether `description` is one that `load` takes.
  static bool isDescribedBy(llvm::StringRef description);
  /// Reads a folder, or a file that `write` wrote. A filter may follow a '#':
  /// systems, vendors and a least version of Vulkan, as in "#android,arm,1.1".
  static llvm::Expected<Fleet> load(llvm::StringRef description,
                                    ForEach forEach);
  /// Writes all that the checks read of the members, as one small JSON file.
  void write(llvm::raw_ostream &os) const;

  /// By system, and then by model.
  std::vector<Member> members;
  /// The folder or the file, without the filter.
  std::string path;
  /// The device files of the folder, including those that the filter leaves
  /// out.
  std::vector<std::string> files;
  /// A message for each file that could not be read, with its path.
  std::vector<std::string> unreadable;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DEVICE_FLEET_H

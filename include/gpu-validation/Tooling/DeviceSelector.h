//===- DeviceSelector.h - The device for each kernel ----------------------===//

#ifndef GPU_VALIDATION_TOOLING_DEVICESELECTOR_H
#define GPU_VALIDATION_TOOLING_DEVICESELECTOR_H

#include "gpu-validation/Device/Device.h"
#include "gpu-validation/Kernel/Archive.h"
#include "mlir/IR/Attributes.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::gpu_validation {

/// Takes the first of these that exists: the chosen device, the nearest
/// `gpu_validation.device`, the nearest `spirv.target_env` or target of CUDA or
/// ROCm, the default.
class DeviceSelector {
public:
  explicit DeviceSelector(std::optional<Device> chosen = {})
      : chosen(std::move(chosen)) {}

  /// `description` is as `Device::load` takes it, or empty to choose none.
  /// `overrides` are "FIELD=VALUE", and apply to whichever device is taken.
  static llvm::Expected<DeviceSelector> create(StringRef description,
                                               ArrayRef<std::string> overrides);

  llvm::Expected<Device> select(Operation *op);
  /// The files that the chosen device comes from.
  ArrayRef<std::string> getFiles() const { return files; }
  /// A digest of all that decides which device is taken.
  Digest hash() const;
  /// From now on `#nvvm.target` and `#rocdl.target` are passed over.
  void ignoreChipTargets() { takesChips = false; }

  static llvm::Error applyOverrides(ArrayRef<std::string> overrides,
                                    Device &device);

private:
  std::optional<Device> chosen;
  std::vector<std::string> files;
  std::vector<std::string> overrides;
  DenseMap<Attribute, Device> built;
  bool takesChips = true;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_DEVICESELECTOR_H

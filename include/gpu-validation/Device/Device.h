//===- Device.h - What a device offers ------------------------------------===//

#ifndef GPU_VALIDATION_DEVICE_DEVICE_H
#define GPU_VALIDATION_DEVICE_DEVICE_H

#include "gpu-validation/Device/Vocabulary.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::gpu_validation {

struct DeviceFields;

/// Whether a device offers something. Only a real device's description can
/// leave that unknown: what a portable profile does not guarantee is `No`.
enum class Support : uint8_t { No, Unknown, Yes };

/// The subgroup sizes that a kernel may meet: the powers of two in this range.
struct SubgroupRange {
  uint32_t min = 1;
  uint32_t max = 128;
};

/// The limits and features of one real device, or those that a portable
/// profile guarantees. A field that its source does not state holds the core
/// minimum of the device's Vulkan version. Devices are cheap to copy.
class Device {
public:
  /// A built-in profile's name in any letter case, `FILE.json` or
  /// `FILE.json#PROFILE`.
  static llvm::Expected<Device> load(llvm::StringRef description);
  /// A built-in profile. The error for an unknown name offers the nearest one.
  static llvm::Expected<Device> getProfile(llvm::StringRef name);
  static llvm::ArrayRef<llvm::StringRef> getProfileNames();
  /// `vulkan1.1`.
  static Device getDefault();

  /// Overrides a field, with the syntax of `--set`: "4,4,1", "false",
  /// "basic,shuffle". Fails for an unknown field or a senseless value.
  llvm::Error set(llvm::StringRef field, llvm::StringRef value);

  /// The name that messages use.
  llvm::StringRef getName() const;
  /// True for a profile that stands for many devices.
  bool isPortable() const;
  bool isWebGPU() const;
  Version getVulkanVersion() const;
  /// The PCI vendor identifier; 0 when it is not known.
  uint32_t getVendorID() const;
  /// The newest SPIR-V that the device loads.
  Version getSPIRVVersion() const;

  /// The two limits that lie below zero, `minTexelOffset` and
  /// `minTexelGatherOffset`, come without their sign.
  uint64_t get(Limit limit, unsigned axis = 0) const;
  /// False where a real device's description lacks `limit`, so that the device
  /// may exceed the value that `get` returns.
  bool isCertain(Limit limit) const;

  Support supports(Feature feature) const;
  Support supports(SubgroupFeature feature) const;
  /// Whether subgroup operations work in `stage`.
  Support supportsSubgroupsIn(Stage stage) const;
  /// Whether a host can require a subgroup size for a compute kernel.
  Support canRequireSubgroupSize() const;

  SubgroupRange getSubgroupRange() const;
  /// False where a real device's description says nothing of subgroup sizes.
  bool isSubgroupRangeCertain() const;
  /// The supported cooperative matrix products; empty when they are not listed.
  llvm::ArrayRef<MatrixShape> getMatrixShapes() const;

private:
  friend struct DeviceFields;
  explicit Device(std::shared_ptr<const DeviceFields> fields)
      : fields(std::move(fields)) {}

  /// Shared among copies, and replaced by `set`.
  std::shared_ptr<const DeviceFields> fields;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DEVICE_DEVICE_H

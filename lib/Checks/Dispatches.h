//===- Dispatches.h - What is stated about the launches of a kernel -------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_DISPATCHES_H
#define GPU_VALIDATION_LIB_CHECKS_DISPATCHES_H

#include "gpu-validation/Device/Device.h"
#include "gpu-validation/Engine/Engine.h"
#include "gpu-validation/Kernel/Assumptions.h"
#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// The engine runs on no more of a kernel's distinct launches than this.
constexpr size_t maxDispatches = 16;

struct LocatedDispatch {
  engine::Dispatch dispatch;
  Location location;
  /// As in `Launch`.
  std::vector<Formula> relations = {};
  bool hasAllRelations = true;
};

/// The workgroup sizes that `kernel` runs with, of which there is at least one.
/// A kernel that declares none takes that of each launch.
SmallVector<Extent, 1> getWorkgroupSizes(const Kernel &kernel);
/// The same for one of its launches.
SmallVector<Extent, 1> getWorkgroupSizes(const Kernel &kernel,
                                         const Launch &launch);
/// Why the engine cannot run at one of those sizes, if it cannot.
std::optional<Gap> findSizeObstacle(const Kernel &kernel);

/// The distinct launches of a kernel that has a behaviour, in source order.
/// There is at least one, and at most one more than `maxDispatches`.
std::vector<LocatedDispatch> getDispatches(const Kernel &kernel,
                                           const Device *device,
                                           const Assumptions &assumptions);

/// A dispatch with only the numbers and ranges that `assumptions` state.
engine::Dispatch getStatedValues(const Kernel &kernel,
                                 const Assumptions &assumptions);

/// Whether two dispatches are equal but for their subgroup sizes.
bool isSameLaunch(const engine::Dispatch &left, const engine::Dispatch &right);

/// The names by which an assumption may refer to a value, and to a buffer.
SmallVector<std::string, 3> getNames(const program::HostValue &value);
SmallVector<std::string, 3> getNames(const program::Object &object,
                                     const Kernel &kernel);
/// Such as "0:1".
std::string formatBinding(uint32_t set, uint32_t binding);

/// The numbers that may be stated for `value`, as far as `int64_t` reaches.
engine::Range getRange(const program::HostValue &value);

/// The last statement of the size of `object`, or null.
const Assumption *findStatedSize(const program::Object &object,
                                 const Kernel &kernel,
                                 const Assumptions &assumptions);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_DISPATCHES_H

//===- Devices.h - The devices of a run -----------------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_DEVICES_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_DEVICES_H

#include "ProjectFile.h"
#include "gpu-validation/Tooling/Plan.h"

namespace mlir::gpu_validation {

/// Loads the devices that the flags, the project file and its entries name,
/// each once, into a plan.
class DeviceLoader {
public:
  DeviceLoader(const ProjectFile &project, const Request &request, Plan &plan)
      : project(project), request(request), plan(plan) {}

  /// Gives `entry` its devices. `written` is its part of the project file.
  llvm::Error assign(const ProjectFile::Entry &written, Entry &entry);

private:
  /// The device of the project file that goes by `key`, if any.
  const DeviceRequest *findDeclared(StringRef key) const;
  /// Replaces "all" and the names of declared devices.
  std::vector<DeviceRequest> expand(ArrayRef<DeviceRequest> devices) const;
  std::vector<DeviceRequest>
  getRequests(const ProjectFile::Entry &written) const;
  llvm::Error addFleet(const DeviceRequest &fleet, Entry &entry);
  /// The position of `device` in the plan, to which it is added if it is new.
  llvm::Expected<unsigned> add(const DeviceRequest &device);

  const ProjectFile &project;
  const Request &request;
  Plan &plan;
  /// One for each device of the plan.
  std::vector<DeviceRequest> loaded;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_DEVICES_H

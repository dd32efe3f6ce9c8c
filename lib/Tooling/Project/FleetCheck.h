//===- FleetCheck.h - Checking a workload on a fleet ----------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_FLEETCHECK_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_FLEETCHECK_H

#include "gpu-validation/Tooling/Check.h"
#include "gpu-validation/Tooling/Specialize.h"

namespace mlir::gpu_validation {

/// What is kept of one job's results on a fleet. Thousands of devices have only
/// a few findings among them, each with a limit of its own.
struct FleetOutcome {
  /// One of `findings` on one device.
  struct Hit {
    unsigned finding;
    /// What the device allows, for a finding about a limit.
    int64_t limit;
  };
  struct Device {
    Verdict verdict = Verdict::Pass;
    SmallVector<Hit, 1> hits;
  };

  struct Example {
    Finding finding;
    std::string device;
  };

  /// The first error or warning of each kind and place.
  std::vector<Example> findings;
  /// In the order of the fleet's members.
  std::vector<Device> devices;
};

/// The places of its findings are not yet relocated.
llvm::Expected<FleetOutcome> checkOnFleet(SpecializeFn specialize,
                                          const Job &job, CheckOptions options);

/// Gives each device a variant of each group, and counts what passes. It adds
/// an example of each finding that holds for some device to `findings`.
std::shared_ptr<const FleetReport>
tallyFleet(const Fleet &fleet, ArrayRef<Outcome> outcomes,
           std::vector<ProjectFinding> &findings);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_FLEETCHECK_H

//===- Check.h - From a workload to a report ------------------------------===//

#ifndef GPU_VALIDATION_TOOLING_CHECK_H
#define GPU_VALIDATION_TOOLING_CHECK_H

#include "gpu-validation/Tooling/Workload.h"

namespace mlir::gpu_validation {

struct FleetOutcome;

/// The results of one job, once `Workload::label` has seen them.
struct Outcome {
  const Job *job;
  std::vector<Result> results;
  /// Present if the job was checked on a fleet.
  std::shared_ptr<const FleetOutcome> fleet = {};
};

/// Reads the fleet of `plan`, and gives its entries their devices.
llvm::Error loadFleet(Plan &plan, Loader &loader, Observer &observer);

/// Is shown each job that was checked, on any thread, while its input exists.
using InspectFn = function_ref<void(const Job &, const Input &)>;

/// Checks each job on the devices of its entry, unless the plan's cache has its
/// results. One that fails has no results.
std::vector<Outcome> checkJobs(Workload &workload, bool listRequirements,
                               InspectFn inspect = nullptr);

struct Conclusion {
  Report report;
  /// A finding fails the run.
  bool fails = false;
};

/// Chooses among the variants, remarks on what was not used, and sets aside
/// what the `earlier` report holds. The report has no `errors` yet.
llvm::Expected<Conclusion> concludeRun(Workload &workload,
                                       std::vector<Outcome> outcomes,
                                       const Report *earlier,
                                       bool needsFingerprints);

/// Protects the files that the findings of `results` point at, whose lines a
/// report may read.
void protectPlaces(ArrayRef<Result> results, OutputGuard &guard);

/// Reads a JSON report. The message of an error starts with the path.
llvm::Expected<Report> readBaseline(StringRef path);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_CHECK_H

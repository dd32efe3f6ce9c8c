//===- Report.h - Results as JSON and SARIF -------------------------------===//

#ifndef GPU_VALIDATION_REPORT_REPORT_H
#define GPU_VALIDATION_REPORT_REPORT_H

#include "gpu-validation/Checks/Finding.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::gpu_validation {

struct FleetReport;

/// An input that could not be checked.
struct InputError {
  std::string file;
  std::string message;
};

/// The variant of a `one-of` group that a device runs.
struct Choice {
  std::string group;
  std::string device;
  /// Absent if it runs none.
  std::optional<std::string> file = {};
  Variant variant = {};
};

struct Report {
  std::vector<Result> results;
  std::vector<InputError> errors;
  std::vector<Choice> choices = {};
  /// Findings about the settings and the variants. Each has a result of its
  /// own, with no file, and with a device only if it is about one.
  std::vector<Result> project = {};
  /// If there was a baseline, how many of its errors and warnings are gone.
  std::optional<size_t> goneFromBaseline = {};
  /// Present if a fleet was checked. `project` then has one example of each
  /// finding on its devices, which have no `results`.
  std::shared_ptr<const FleetReport> fleet = {};
};

/// Whether `finding`, which is one of `result`, bears on the run's status.
inline bool isInForce(const Finding &finding, const Result &result) {
  return !finding.isInBaseline && !result.isPassedOver;
}

/// The format of `gpu-validate check --format=json`.
void writeJSON(const Report &report, llvm::raw_ostream &os);
/// Reads what `writeJSON` wrote. Keys that it does not know are skipped.
llvm::Expected<Report> readJSON(llvm::StringRef text);

/// SARIF 2.1.0. Paths under the folder `root` are written relative to it.
void writeSARIF(const Report &report, llvm::StringRef root,
                llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_REPORT_H

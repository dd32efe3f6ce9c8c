//===- FleetReport.h - The share of a fleet that passes -------------------===//

#ifndef GPU_VALIDATION_REPORT_FLEETREPORT_H
#define GPU_VALIDATION_REPORT_FLEETREPORT_H

#include "gpu-validation/Checks/Finding.h"

namespace llvm {
class raw_ostream;
namespace json {
class OStream;
} // namespace json
} // namespace llvm

namespace mlir::gpu_validation {

/// All counts are of devices. A device passes if every kernel that it needs
/// does.
struct FleetReport {
  struct Share {
    size_t getTotal() const { return pass + fail + undecided; }

    /// Of a system or a vendor.
    std::string name = {};
    size_t pass = 0, fail = 0, undecided = 0;
  };

  /// What a lower amount would win back.
  struct Gain {
    int64_t amount;
    size_t devices;
  };

  /// A limit, a feature or a rule that keeps devices from passing.
  struct Cause {
    /// One of its findings. For a limit, it is the one that needs the most.
    Finding finding;
    /// The devices with no other cause as grave, and all that have this one.
    size_t alone = 0, total = 0;
    /// The commonest of those devices.
    std::vector<std::string> examples = {};
    /// From the highest amount down.
    std::vector<Gain> gains = {};
  };

  /// The devices that choose one variant of a `one-of` group.
  struct Choice {
    std::string group;
    std::string file;
    Variant variant;
    size_t devices = 0;
  };

  std::string path;
  /// How many files describe the devices.
  size_t fileCount = 0;
  /// A message for each file that could not be read.
  std::vector<std::string> unreadable;
  Share all;
  /// The largest first.
  std::vector<Share> systems, vendors;
  /// By how many devices each alone loses.
  std::vector<Cause> causes;
  /// In the order of the variants.
  std::vector<Choice> choices;
};

/// Without `verbose`, long lists are cut short.
void printFleetReport(const FleetReport &report, bool verbose,
                      llvm::raw_ostream &os);
/// Writes the members of the JSON report's object `fleet`.
void writeFleetReport(const FleetReport &report, llvm::json::OStream &out);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_FLEETREPORT_H

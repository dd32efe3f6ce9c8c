//===- Judge.h - What the rules share -------------------------------------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_JUDGE_H
#define GPU_VALIDATION_LIB_CHECKS_JUDGE_H

#include "gpu-validation/Checks/Checks.h"

namespace mlir::gpu_validation {

/// An amount that a kernel asks of one of a device's limits.
struct Demand {
  Rule rule;
  Location location;
  Quantity amount;
  Limit limit;
  /// Completes "kernel 'k' needs 20480 ...": "bytes of workgroup memory".
  StringRef unit;
  StringRef vuid = {};
  std::optional<unsigned> axis = {};
  /// The arithmetic that gives the amount, shown before it: "32 x 32 x 2 = ".
  std::string working = {};
  /// False where another demand has the same defaults.
  bool notesDefaults = true;
};

/// The subgroup sizes at which a kernel will run, as a mask.
struct SubgroupPlan {
  uint32_t sizes = 0;
  /// Set if the host is to require the one size in the mask.
  std::optional<uint32_t> required;
};
SubgroupPlan planSubgroupSizes(const Kernel &kernel, const Device &device);
/// The sizes at which something that `kernel` does is undefined.
uint32_t getBreakingSubgroupSizes(const Kernel &kernel);
/// The subgroup sizes of `device`.
uint32_t getSubgroupSizes(const Device &device);
/// Such as "subgroup size 8" or "subgroup sizes 4, 8 and 16".
std::string formatSubgroupSizes(uint32_t sizes);

/// Collects the findings of one kernel on one device.
class Judge {
public:
  Judge(const Kernel &kernel, const Device &device, const CheckOptions &options)
      : kernel(kernel), device(device), options(options),
        subgroups(planSubgroupSizes(kernel, device)) {}

  /// Adds an error. The reference holds until the next finding is added.
  Finding &report(Rule rule, Location location, const Twine &message);
  /// Reports an amount that is or may be over its limit, and returns that
  /// finding. An amount that fits only by a default gets a remark.
  Finding *check(const Demand &demand);
  /// Reports that the device lacks `what`, or may, unless `support` is `Yes`.
  Finding *check(Rule rule, Location location, Support support,
                 const Twine &what);
  /// Remarks that a pass rests on the defaults in
  /// `amount`.
  void noteDefaults(Location location, const Quantity &amount,
                    const Twine &subject);

  /// Such as "kernel 'blur'" and "'vulkan1.1'".
  std::string getSubject() const;
  std::string getDeviceName() const {
    return ("'" + device.getName() + "'").str();
  }

  const Kernel &kernel;
  const Device &device;
  const CheckOptions &options;
  const SubgroupPlan subgroups;
  std::vector<Finding> findings;
  /// If set, receives every demand, whether or not it is met.
  std::vector<Demand> *demands = nullptr;
};

Finding makeFinding(Rule rule, Location location, const Twine &message);
Finding makeFinding(const Fault &fault);
void addNote(Finding &finding, Location location, const Twine &message);
void markUndecided(Finding &finding);
/// Marks `finding` undecided if `amount` rests on defaults, and names them.
void markIfDefault(Finding &finding, const Quantity &amount);
/// Such as "64 x 1 x 1", with "?" for what is unknown.
std::string format(const Extent &extent);

void checkWorkgroups(Judge &judge);
void checkSubgroups(Judge &judge);
void checkSubgroupSizes(Judge &judge);
void checkMatrices(Judge &judge);
void checkResources(Judge &judge);
void checkFeatures(Judge &judge);
void checkDispatchCounts(Judge &judge);
void checkContracts(Judge &judge);
void checkStages(Judge &judge);
/// Reports the kernel's faults that arise at the subgroup sizes of the device.
void reportFaults(Judge &judge);

/// Applies the policy, orders the findings and sets the verdict.
void conclude(Result &result, const CheckOptions &options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_JUDGE_H

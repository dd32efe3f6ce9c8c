//===- Judge.h - What the rules share -------------------------------------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_JUDGE_H
#define GPU_VALIDATION_LIB_CHECKS_JUDGE_H

#include "gpu-validation/Checks/CodeFindings.h"
#include "gpu-validation/Support/Prose.h"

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

/// The size that `kernel` requires, if it is known and some device may have it.
std::optional<uint32_t> getAskedSubgroupSize(const Kernel &kernel);
/// The subgroup sizes of `device`, and those that a host can require of it.
uint32_t getSubgroupSizes(const Device &device);
uint32_t getRequirableSubgroupSizes(const Kernel &kernel, const Device &device);
/// A device without subgroups has no size to speak of.
inline bool hasSubgroupSizes(const Kernel &kernel, const Device &device) {
  return device.supports(SubgroupFeature::Basic) != Support::No ||
         kernel.needs.subgroups.empty();
}

/// Whether `kernel` is a shader op that came without its code.
bool isStoredImport(const Kernel &kernel);
/// False for what only WebGPU's compatibility mode lacks, on a Vulkan device.
inline bool appliesTo(const FeatureNeed &need, const Device &device) {
  return device.isWebGPU() ||
         need.anyOf.front() != Feature::coreFeaturesAndLimits;
}
/// Such as "kernel 'blur'".
std::string getSubject(const Kernel &kernel);

/// Collects the findings of one kernel on one device.
class Judge {
public:
  Judge(const Kernel &kernel, const Device &device, const CheckOptions &options)
      : kernel(kernel), device(device), options(options) {}

  /// Adds an error. The reference holds until the next finding is added.
  Finding &report(Rule rule, Location location, const Twine &message);
  /// Reports an amount that is or may be over its limit, and returns that
  /// finding. An amount that fits only by a default gets a remark.
  Finding *check(const Demand &demand);
  /// Reports that the device lacks `what`, or may, unless `support` is `Yes`.
  Finding *check(Rule rule, Location location, Support support,
                 const Twine &what);
  /// Whether the device allows all of `amount`.
  bool fits(const Quantity &amount, Limit limit) const {
    return amount.getMax() <= int64_t(device.get(limit));
  }
  /// Remarks that a pass rests on the defaults in `amount`.
  void noteDefaults(Location location, const Quantity &amount,
                    const Twine &subject);

  /// Such as "kernel 'blur'" and "'vulkan1.1'".
  std::string getSubject() const { return gpu_validation::getSubject(kernel); }
  std::string getDeviceName() const {
    return ("'" + device.getName() + "'").str();
  }

  const Kernel &kernel;
  const Device &device;
  const CheckOptions &options;
  std::vector<Finding> findings;
  /// If set, receives every demand, whether or not it is met.
  std::vector<Demand> *demands = nullptr;
};

/// Notes that a variable, whose name may be empty, takes `bytes`.
void noteAllocation(Finding &finding, Location location, StringRef name,
                    const Quantity &bytes);
void markUndecided(Finding &finding);
/// Marks `finding` undecided if `amount` rests on defaults, and names them.
void markIfDefault(Finding &finding, const Quantity &amount);
/// Such as "64 x 1 x 1", with "?" for what is unknown.
std::string format(const Extent &extent);

/// The limits on the workgroups of one stage, each with its VUID.
struct WorkgroupLimits {
  Limit size, invocations, memory;
  std::array<StringLiteral, 3> sizeVUIDs;
  StringLiteral invocationsVUID, memoryVUID;
};
/// Null if the kernel has no workgroups, or none whose limits are known.
const WorkgroupLimits *getWorkgroupLimits(const Judge &judge);

void checkWorkgroups(Judge &judge);
void checkSubgroups(Judge &judge);
void checkRequiredSubgroupSize(Judge &judge);
void checkMatrices(Judge &judge);
void checkResources(Judge &judge);
void checkBindings(Judge &judge);
void checkStageLimits(Judge &judge);
void checkPrivateMemory(Judge &judge);
void checkFeatures(Judge &judge);
void checkDispatchCounts(Judge &judge);
void checkContracts(Judge &judge);
/// Compares `other` with the `declared` size or count, which is `what`.
void checkAgreement(Judge &judge, StringRef what,
                    const SizeDeclaration &declared,
                    const SizeDeclaration &other, bool mustBeKnown);
/// Holds each stated problem size against its own group count, or if it has
/// none against every other count.
void checkCoverage(Judge &judge);
void checkStages(Judge &judge);
/// Holds the stated offsets and strides against the kernel's, on any device.
void checkLayouts(Judge &judge);
/// A kernel's workgroup memory on CUDA and ROCm, in bytes.
struct ChipMemory {
  Quantity getTotal() const { return fixed + dynamic; }

  Quantity fixed = 0, dynamic = 0;
};
ChipMemory getChipMemory(const Kernel &kernel);
void checkLaunchBounds(Judge &judge);
void checkClusters(Judge &judge);
void checkStack(Judge &judge);
/// Applies the rules of every family that hold on CUDA and ROCm.
void checkOnChip(Judge &judge);

/// Fills in the proofs, conditions and gaps of `result`, from those at its
/// subgroup sizes. A violation at only some sizes is a gap.
void mergeProofs(ArrayRef<SizedProofs> all, const SourceLocation &kernel,
                 Result &result);
/// The most that `number` can be on `device`, if it is made of sums and
/// products of what the device limits.
std::optional<uint64_t> getLargest(const Formula &number, const Device &device);
/// A proof that has none of `conditions` is no longer conditional.
void updateConditionalProofs(Proofs &proofs, ArrayRef<Caveat> conditions);
/// Drops the conditions that the limits of `device` imply, and leaves a gap for
/// those that they rule out.
void applyDeviceLimits(SizedProofs &proofs, const Kernel &kernel,
                       const Device &device);
/// Whether `claim` asks for a larger buffer than `device` binds, even for the
/// smallest problem that has the values of `problem`.
bool needsTooManyBytes(const Formula &claim, const Kernel &kernel,
                       const Device &device, const Witness &problem = {});
/// Adds the findings that `--prove` asks for.
void reportCaveats(Result &result);

/// Applies the policy, orders the findings and sets the verdict.
void conclude(Result &result, const CheckOptions &options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_JUDGE_H

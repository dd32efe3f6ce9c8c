//===- Checks.h - Judging kernels against devices -------------------------===//

#ifndef GPU_VALIDATION_CHECKS_CHECKS_H
#define GPU_VALIDATION_CHECKS_CHECKS_H

#include "gpu-validation/Checks/Finding.h"
#include "gpu-validation/Device/Device.h"
#include "gpu-validation/Dialect/Policy.h"
#include "gpu-validation/Kernel/Assumptions.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "gpu-validation/Support/RuleTable.h"

namespace mlir::gpu_validation {

class AssessmentCache;

struct CheckOptions {
  /// Run this family only.
  std::optional<Family> family;
  /// A binary is to be built, so the workgroup size must be known.
  bool compiling = false;
  /// Errors become warnings, while the verdict stays as it was.
  bool reportOnly = false;
  /// A warning makes the run fail too.
  bool strict = false;
  /// Fill in `Result::requirements`.
  bool listRequirements = true;
  /// The policy in force at the kernel.
  Policy policy;
  Assumptions assumptions = {};
  /// Report each condition of a proof as a remark, and each gap as a warning.
  bool prove = false;
  /// If this is false, only what the kernel needs is judged, not what it does.
  bool findHazards = true;
  /// Note a workgroup size that fits, on an error about the size.
  bool suggestSizes = true;
  /// If set, it keeps the engine's work for other devices and other passes.
  AssessmentCache *assessments = nullptr;
  /// If set, the findings that it accepts are dropped, as silenced ones are.
  std::function<bool(const Result &, const Finding &)> isExcepted = {};
};

/// Applies the rules to `kernel` on `device`. It leaves the result's `file`
/// empty, and the engine's findings and caveats for a report to word.
Result checkKernel(const Kernel &kernel, const Device &device,
                   const CheckOptions &options = {});

/// Whether `device` is among the targets on which `fault` counts.
bool holdsOn(const Finding &fault, const Device &device);

/// Whether `finding` makes a run fail.
inline bool failsRun(const Finding &finding, bool strict, bool reportOnly) {
  return !reportOnly &&
         finding.severity >= (strict ? Severity::Warning : Severity::Error);
}

/// The result for faults that belong to no kernel.
Result checkFaults(llvm::ArrayRef<Finding> faults, const Device &device,
                   const CheckOptions &options = {});

/// Adds `findings`, which have their messages, to a `result` that is complete.
void appendFindings(std::vector<Finding> findings, const CheckOptions &options,
                    Result &result);

/// The subgroup sizes that `kernel` may meet on `device` if the host requires
/// none, as a mask.
uint32_t getUnaskedSubgroupSizes(const Kernel &kernel, const Device &device);

/// What `kernel` needs, with workgroup memory counted as `device` counts it.
Requirements getRequirements(const Kernel &kernel, const Device &device);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_CHECKS_H

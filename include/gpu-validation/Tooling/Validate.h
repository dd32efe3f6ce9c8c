//===- Validate.h - From kernels to results -------------------------------===//

#ifndef GPU_VALIDATION_TOOLING_VALIDATE_H
#define GPU_VALIDATION_TOOLING_VALIDATE_H

#include "gpu-validation/Checks/SubgroupSweep.h"
#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "gpu-validation/Tooling/DeviceSelector.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::gpu_validation {

/// Checks one kernel under the policy in force at it, words the result, and
/// notes a size that fits on each workgroup error.
Result checkAndAdvise(const Kernel &kernel, const Device &device,
                      CheckOptions options);

/// Likewise for a sweep to which `kernel` was the last to be added.
Result finishAndAdvise(SubgroupSweep sweep, const Kernel &kernel,
                       const CheckOptions &options);

/// For each kernel of `root`, a result on each device in turn. Those for faults
/// outside any kernel, if there are any, come first. `root` is null for
/// shaders.
llvm::Expected<std::vector<Result>>
checkKernels(Operation *root, const Kernels &kernels,
             MutableArrayRef<DeviceSelector> devices,
             const CheckOptions &options);

/// `shaders` as shader ops, without their launches. The ops hold no code, so
/// what the checks find in the code is stored as `fault` and `lane_use` ops.
OwningOpRef<ModuleOp> storeShaders(ShaderFile shaders,
                                   const CheckOptions &options);

struct ValidationOptions;
AnalysisOptions getAnalysisOptions(const ValidationOptions &options);
llvm::Expected<CheckOptions> getCheckOptions(const ValidationOptions &options);

/// The entries of a map in `ValidationOptions`, each as `KEY=VALUE`.
template <typename Map>
std::vector<std::string> toSettings(const Map &entries) {
  std::vector<std::string> settings;
  for (const auto &[key, value] : entries)
    settings.push_back((key + Twine('=') + Twine(value)).str());
  return settings;
}

/// What `fitKernels` did about one kernel that was too large.
struct FitReport {
  Operation *kernel;
  /// Its size before, if it was resized.
  std::optional<std::array<int64_t, 3>> resizedFrom;
  /// The remark on the change, or else the op that prevents one.
  Note note;
};

/// Resizes the kernels that are too large and can safely be resized, after
/// which `kernels` is stale.
llvm::Expected<std::vector<FitReport>> fitKernels(const Kernels &kernels,
                                                  DeviceSelector &device);
/// Adds what `reports` say to the `results` of the `fitted` kernels on one
/// device.
void addFitReports(ArrayRef<FitReport> reports, const Kernels &fitted,
                   MutableArrayRef<Result> results);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_VALIDATE_H

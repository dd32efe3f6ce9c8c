//===- Specialize.h - Checking with the host's constants ------------------===//

#ifndef GPU_VALIDATION_TOOLING_SPECIALIZE_H
#define GPU_VALIDATION_TOOLING_SPECIALIZE_H

#include "gpu-validation/Checks/HostNames.h"
#include "gpu-validation/Support/Specialization.h"
#include "gpu-validation/Tooling/Validate.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::gpu_validation {

/// Gives the `spirv.SpecConstant` ops under `root` their `values`, in place.
llvm::Expected<FoundConstants> specializeMLIR(Operation *root,
                                              const Specialization &values);

/// Like `specializeMLIR`, but fails if a key names no constant, or if a value
/// is "subgroup-size".
llvm::Error specializeForCompiling(Operation *root,
                                   const Specialization &values);

/// Copies `root`, and gives `owner` the outermost op of the copy. The ops
/// around `root` are copied without their other contents, since their
/// attributes may give the device and the policy.
Operation *copyInContext(Operation *root, OwningOpRef<Operation *> &owner);

/// An input whose constants have been given their values. It owns nothing.
struct SpecializedInput {
  /// Null for shaders.
  Operation *root;
  const FoundConstants *constants;
  const ShaderFile *shaders = nullptr;
};

/// Builds an input anew. The values that it gets are never `subgroup-size`, and
/// what it returns need last only until it is called again.
using SpecializeFn =
    function_ref<llvm::Expected<SpecializedInput>(const Specialization &)>;

/// The results of `checkKernels` for the input that `specialize` builds from
/// `values`. If a constant holds the subgroup size, the input is built for each
/// size, and each kernel's results on a device are merged. If `checks` has
/// assumptions, `names` gets what they may name in this input.
llvm::Expected<std::vector<Result>>
checkSpecialized(SpecializeFn specialize, const Specialization &values,
                 MutableArrayRef<DeviceSelector> devices,
                 const AnalysisOptions &analysis, const CheckOptions &checks,
                 HostNames &names);

/// Does the same with copies of `root`, which is left as it is. It fails if a
/// key of `values` names no constant under `root`, or if an assumption does not
/// suit the kernels there.
llvm::Expected<std::vector<Result>>
checkSpecializedCopy(Operation *root, const Specialization &values,
                     MutableArrayRef<DeviceSelector> devices,
                     const AnalysisOptions &analysis,
                     const CheckOptions &checks);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_SPECIALIZE_H

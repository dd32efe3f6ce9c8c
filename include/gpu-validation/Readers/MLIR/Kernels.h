//===- Kernels.h - The kernels of a module --------------------------------===//

#ifndef GPU_VALIDATION_READERS_MLIR_KERNELS_H
#define GPU_VALIDATION_READERS_MLIR_KERNELS_H

#include "gpu-validation/Dialect/Policy.h"
#include "gpu-validation/Readers/Common/ShaderFile.h"

namespace mlir::gpu_validation {

struct AnalysisOptions {
  ScalarArguments scalarArguments = ScalarArguments::Buffers;
  /// Added to the policy attributes in the IR.
  Policy policy = {};
  /// If set, only the kernels that it accepts are analysed. It sees their ops,
  /// names and launches.
  std::function<bool(const Kernel &)> isWanted = {};
  /// If set, each kernel is taken to have this size, and no launch.
  std::optional<std::array<int64_t, 3>> workgroupSize = {};
};

/// A finding that belongs to no kernel.
struct StrayFinding {
  Finding finding;
  /// It is judged for the device that is in force at this op. If that is null,
  /// the root's device is taken.
  Operation *op = nullptr;
};

/// The MLIR analysis that finds every entry point under an operation, what
/// each needs, and how hosts launch it. It visits each op once.
class Kernels {
public:
  explicit Kernels(Operation *root, const AnalysisOptions &options = {});
  /// The kernels of a file that is not MLIR.
  explicit Kernels(ShaderFile shaders);

  /// In source order.
  llvm::ArrayRef<Kernel> getKernels() const { return kernels; }
  llvm::ArrayRef<StrayFinding> getFaults() const { return faults; }

private:
  std::vector<Kernel> kernels;
  std::vector<StrayFinding> faults;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_MLIR_KERNELS_H

//===- Compiler.h - Checking and then compiling ---------------------------===//

#ifndef GPU_VALIDATION_TOOLING_COMPILER_H
#define GPU_VALIDATION_TOOLING_COMPILER_H

#include "gpu-validation/Target/Compile.h"
#include "gpu-validation/Tooling/Validate.h"

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace mlir::gpu_validation {

/// The steps that `gpu-validate compile`, the pass and the C++ call share. The
/// binaries point into this object and into `kernels`, so keep both alive.
class Compiler {
public:
  /// `kernels` is the analysis of `root` with the options `analysis`.
  Compiler(Operation *root, Kernels &kernels, DeviceSelector device,
           AnalysisOptions analysis, CheckOptions checks);

  /// Checks the kernels, and lowers them unless that fails. With `fit`, those
  /// that are too large are first resized in the IR, where that is safe.
  llvm::Error run(bool fit);
  bool hasFailed() const;

  std::vector<Result> results;
  std::vector<Binary> binaries;

private:
  llvm::Error check(bool fit);
  /// Lowers what may be lowered, and adds a finding for each that fails.
  void lower();
  Result &getResult(const Kernel &kernel) {
    return results.end()[&kernel - kernels.getKernels().end()];
  }
  void addFailure(const Kernel &kernel, Location location,
                  const Twine &message);

  Operation *root;
  Kernels &kernels;
  DeviceSelector device;
  AnalysisOptions analysis;
  CheckOptions checks;
  std::vector<FitReport> fits;
  std::vector<Device> devices;
};

/// Puts a `gpu.binary` in the place of each binary's kernels, and has their
/// launches name it. `kernels` is stale afterwards.
void embedBinaries(ModuleOp root, const Kernels &kernels,
                   ArrayRef<Binary> binaries);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_COMPILER_H

//===- KernelChanges.h - Which kernels a pass has changed -----------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_KERNELCHANGES_H
#define GPU_VALIDATION_LIB_PASSES_KERNELCHANGES_H

#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpu_validation {

/// Remembers the IR that each kernel's result rests on: its code, the symbols
/// that it uses, the hosts that launch it, and the attributes around it.
class KernelChanges {
public:
  /// The kernels under `root` that are new or have changed since the last call.
  /// Nothing outside `edited` may have changed.
  Kernels takeChanged(Operation *root, Operation *edited,
                      AnalysisOptions options);
  /// Whether the last call saw a kernel with that name, changed or not.
  bool hasKernel(StringRef name) const { return names.contains(name); }

private:
  struct Basis {
    std::vector<OperationFingerPrint> prints;
    llvm::DenseSet<Operation *> ops;
  };
  DenseMap<Operation *, Basis> bases;
  llvm::StringSet<> names;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_KERNELCHANGES_H

//===- Summary.h - What one function does ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_SUMMARY_H
#define GPU_VALIDATION_LIB_ANALYSIS_SUMMARY_H

#include "Lanes.h"
#include "gpu-validation/Analysis/Catalog.h"
#include "gpu-validation/Analysis/Kernels.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::gpu_validation {

/// The facts that one walk over a function or a `gpu.launch` finds, apart from
/// those of the functions that it calls.
struct Summary {
  struct Call {
    CallOpInterface op;
    Operation *callee;
  };
  /// A value that must not be zero.
  struct Divisor {
    Operation *op;
    Value value;
    bool isLoopStep;
  };

  Needs needs;
  /// What it needs besides when it is called.
  Needs helperNeeds;
  std::vector<Call> calls;
  /// Each `spirv.GlobalVariable` used, with the op that first does so.
  llvm::MapVector<Operation *, Operation *> globals;
  /// Ops that every invocation of a workgroup must reach together.
  std::vector<Operation *> barriers;
  /// Those that are not plainly nonzero.
  std::vector<Divisor> divisors;
  std::vector<LaneSite> laneSites;
  /// Returns from within a nested region.
  std::vector<Operation *> earlyReturns;
};

/// The summaries of some functions and of all that they reach, made in
/// parallel.
class Summaries {
public:
  Summaries(ArrayRef<Operation *> roots, const Policy &policy,
            SymbolTableCollection &symbols);
  const Summary &operator[](Operation *function) const {
    return summaries.find(function)->second;
  }

private:
  llvm::MapVector<Operation *, Summary, DenseMap<Operation *, unsigned>,
                  std::vector<std::pair<Operation *, Summary>>>
      summaries;
};

/// The name of a function or a launch, for messages.
StringRef getFunctionName(Operation *function);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_SUMMARY_H

//===- FunctionSummary.h - What one function needs ------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_FUNCTIONSUMMARY_H
#define GPU_VALIDATION_LIB_READERS_MLIR_FUNCTIONSUMMARY_H

#include "Readers/MLIR/SPIRV/DialectFacts.h"
#include "gpu-validation/Readers/MLIR/Catalog.h"
#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::gpu_validation {

/// The facts that one walk over a function or a `gpu.launch` finds, apart from
/// those of the functions that it calls.
struct FunctionSummary {
  struct Call {
    CallOpInterface op;
    Operation *callee;
  };

  bool hasNeeds() const {
    return !needs.empty() || !helperNeeds.empty() || !globals.empty();
  }

  Needs needs;
  /// What it needs besides when it is called.
  Needs helperNeeds;
  std::vector<Call> calls;
  std::vector<Operation *> spirvOps;
  /// Each `spirv.GlobalVariable` used, with the op that first does so.
  llvm::MapVector<Operation *, Operation *> globals;
};

/// The summaries of some functions and of all that they reach, made in
/// parallel.
class FunctionSummaries {
public:
  FunctionSummaries(ArrayRef<Operation *> roots, const Policy &policy,
                    SymbolTableCollection &symbols);
  const FunctionSummary &operator[](Operation *function) const {
    return summaries.find(function)->second;
  }
  /// The ops of the spirv dialect in the `spirv.module` around `op`, or else
  /// those outside any. Null if no function there has one.
  const EncodedModule *getEncoded(Operation *op) const;

private:
  void readSPIRVOps(SymbolTableCollection &symbols);

  DenseMap<Operation *, std::unique_ptr<EncodedModule>> encoded;
  llvm::MapVector<Operation *, FunctionSummary, DenseMap<Operation *, unsigned>,
                  std::vector<std::pair<Operation *, FunctionSummary>>>
      summaries;
};

/// The name of a function or a launch, for messages.
StringRef getFunctionName(Operation *function);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_FUNCTIONSUMMARY_H

//===- ModuleFacts.h - What the kernels of a module share -----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_MODULEFACTS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_MODULEFACTS_H

#include "Readers/Common/Inliner.h"
#include "gpu-validation/Dialect/Policy.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <mutex>
#include <unordered_map>

namespace mlir::gpu_validation {

/// The memory that a memref or a pointer of `type` lies in, as far as the type
/// tells. It is absent for any other type.
std::optional<program::Space> getSpace(Type type);

/// Finds each fact when it is first asked for, from any thread.
class ModuleFacts {
public:
  ModuleFacts(SymbolTableCollection &symbols, const Policy &policy,
              size_t kernelCount)
      : symbols(symbols), kernelCount(kernelCount), policy(policy) {}

  /// What `op` is, under the policy in force at it.
  std::optional<OpMeaning> getMeaning(Operation *op) const;

  /// The function with a body that `call` calls, or null.
  FunctionOpInterface getCallee(Operation *call);

  struct Callee {
    readers::FunctionEffects effects;
    /// The op that is the barrier among the effects.
    Operation *barrier = nullptr;
    /// It may wait for other invocations, or read their values.
    bool meetsOthers = false;
    /// It has one of AMD's loads straight into workgroup memory.
    bool loadsIntoWorkgroup = false;
  };
  const Callee &describe(Operation *function);
  /// The `spirv.GlobalVariable` ops in `module` that have initializers.
  ArrayRef<Operation *> getInitializedGlobals(Operation *module);

  SymbolTableCollection &symbols;
  const size_t kernelCount;

private:
  /// Describes `function` alone, and returns the functions that it calls.
  SmallVector<Operation *> describeBody(Operation *function, Callee &callee);

  const Policy &policy;
  std::mutex mutex;
  // References to the entries of these maps stay valid.
  std::unordered_map<Operation *, Callee> callees;
  std::unordered_map<Operation *, SmallVector<Operation *, 0>> initialized;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_MODULEFACTS_H

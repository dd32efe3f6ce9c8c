//===- OwnOps.h - Ops that the catalog does not list ----------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_OWNOPS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_OWNOPS_H

#include "gpu-validation/Dialect/Policy.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::gpu_validation {

/// What `op` is, according to `policy`, or else to the list of vendors' ops, or
/// else to its interfaces. A meaning is ignored if it does not suit the op's
/// results, as when a barrier has one.
std::optional<OpMeaning> findMeaning(Operation *op, const Policy &policy);

/// Ops that are described as bindings give the same buffer if this is the same.
const void *getBindingIdentity(Operation *op);

/// Adds the memory that `op` stands for, or says that it is not known.
void addOwnOpNeeds(Operation *op, const Policy &policy,
                   SymbolTableCollection &symbols, Needs &needs);

/// Counts each buffer that ops give once, and numbers those with no binding.
void settleOwnBindings(Needs &needs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_OWNOPS_H

//===- SymbolUses.h - The symbols that code refers to ---------------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_SYMBOLUSES_H
#define GPU_VALIDATION_LIB_PASSES_SYMBOLUSES_H

#include "mlir/IR/Operation.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::gpu_validation {

/// Calls `visit` with the symbol of each reference in or under `root`. MLIR's
/// own search gives up at an op with regions that is not registered.
inline void forEachUsedSymbol(Operation *root, SymbolTableCollection &symbols,
                              function_ref<void(Operation *)> visit) {
  root->walk([&](Operation *op) {
    op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
      if (Operation *used = symbols.lookupNearestSymbolFrom(op, name))
        visit(used);
      return WalkResult::skip();
    });
  });
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_SYMBOLUSES_H

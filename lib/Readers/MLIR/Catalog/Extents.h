//===- Extents.h - Which dynamic sizes a host must supply -----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_EXTENTS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_EXTENTS_H

#include "mlir/IR/Value.h"

namespace mlir {
class SymbolTableCollection;
} // namespace mlir

namespace mlir::gpu_validation {

/// Whether the code in `body`, or a function that it calls, may need the size
/// of `dimension` of `memref`.
bool needsExtent(Value memref, unsigned dimension, Region &body,
                 SymbolTableCollection &symbols);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_EXTENTS_H

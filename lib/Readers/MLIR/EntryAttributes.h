//===- EntryAttributes.h - What attributes say of an entry point ----------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_ENTRYATTRIBUTES_H
#define GPU_VALIDATION_LIB_READERS_MLIR_ENTRYATTRIBUTES_H

#include "gpu-validation/Kernel/Kernel.h"

namespace mlir::gpu_validation {

/// The stage of which its attributes make `function` an entry point.
std::optional<Stage> getMarkedStage(Operation *function);

/// Reads the sizes that the attributes of the function `kernel.op` declare.
void readEntryAttributes(Kernel &kernel);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_ENTRYATTRIBUTES_H

//===- Blocks.h - The layouts of the variables that a host fills ----------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_BLOCKS_H
#define GPU_VALIDATION_LIB_READERS_COMMON_BLOCKS_H

#include "Memory.h"

namespace mlir::gpu_validation::readers {

/// Adds the layout of `declaration` to its `object`, if the host fills that.
void addBlock(program::Object &object, const Declaration &declaration);

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_BLOCKS_H

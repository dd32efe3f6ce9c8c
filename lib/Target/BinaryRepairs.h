//===- BinaryRepairs.h - What the spirv dialect cannot say ----------------===//

#ifndef GPU_VALIDATION_LIB_TARGET_BINARYREPAIRS_H
#define GPU_VALIDATION_LIB_TARGET_BINARYREPAIRS_H

#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace mlir::gpu_validation {

/// The dialect has no `OpGroupNonUniformBroadcastFirst`. Turns each broadcast
/// from an undefined lane into one.
void repairBroadcasts(llvm::SmallVectorImpl<uint32_t> &words);

/// The serializer marks every buffer `Block`. Declares storage buffers as core
/// Vulkan 1.0 has them instead, as `BufferBlock`s of the Uniform class.
void useBufferBlocks(llvm::SmallVectorImpl<uint32_t> &words);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_BINARYREPAIRS_H

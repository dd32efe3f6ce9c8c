//===- BlockLayouts.h - The offsets and strides of a binary's types -------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_BLOCKLAYOUTS_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_BLOCKLAYOUTS_H

#include "Module.h"
#include "gpu-validation/Vulkan/BlockLayout.h"

namespace mlir::gpu_validation::spirv_reader {

/// The offsets and strides of a binary's types, as Vulkan's rules see them.
class BlockLayouts {
public:
  explicit BlockLayouts(const Module &module);
  const vulkan::BlockLayout &get(Id type) const;

private:
  vulkan::BlockLayout read(const Instruction &type) const;
  vulkan::BlockLayout readStruct(const Instruction &type) const;

  const Module &module;
  const Binary &binary;
  /// By the position of the type's instruction.
  DenseMap<uint32_t, vulkan::BlockLayout> layouts;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_BLOCKLAYOUTS_H

//===- Interfaces.h - The locations of a stage's variables ----------------===//
//
// From "Shader Input and Output Interfaces" in the Vulkan specification.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_VULKAN_INTERFACES_H
#define GPU_VALIDATION_VULKAN_INTERFACES_H

#include "gpu-validation/Device/Vocabulary.h"

namespace mlir::gpu_validation::vulkan {

/// The locations that a scalar or a vector takes. Each holds 128 bits.
inline int64_t countLocations(unsigned bits, int64_t components) {
  return bits == 64 && components > 2 ? 2 : 1;
}

/// Whether the outermost array of an input or output of `stage` counts vertices
/// or primitives, and so takes no locations. A `Patch` variable has no such
/// array.
inline bool hasArrayedInterface(Stage stage, bool isInput) {
  return stage == Stage::TessellationControl ||
         (isInput ? stage == Stage::TessellationEvaluation ||
                        stage == Stage::Geometry
                  : stage == Stage::Mesh);
}

} // namespace mlir::gpu_validation::vulkan

#endif // GPU_VALIDATION_VULKAN_INTERFACES_H

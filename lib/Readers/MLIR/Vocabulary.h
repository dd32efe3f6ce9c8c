//===- Vocabulary.h - MLIR's ops and types in Vulkan's terms --------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_VOCABULARY_H
#define GPU_VALIDATION_LIB_READERS_MLIR_VOCABULARY_H

#include "gpu-validation/Vulkan/Features.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::gpu_validation {

/// The name of `op` in single quotes, for messages.
inline std::string quote(Operation *op) {
  return ("'" + op->getName().getStringRef() + "'").str();
}

/// The type of a scalar, or of the elements of a vector.
inline vulkan::NumberType getNumberType(Type type) {
  Type element = getElementTypeOrSelf(type);
  return {isa<FloatType>(element),
          element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 0};
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_VOCABULARY_H

//===- Behaviours.h - The programs of imported shaders --------------------===//
//
// Shader ops hold no code, so their programs travel beside them. Whoever only
// passes them on needs this header, and not the program form.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_BEHAVIOURS_H
#define GPU_VALIDATION_KERNEL_BEHAVIOURS_H

#include "llvm/ADT/DenseMap.h"

#include <memory>

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

struct Behaviour;

/// The behaviour of each shader op that was made from a file in this process.
using Behaviours =
    llvm::DenseMap<Operation *, std::shared_ptr<const Behaviour>>;

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_BEHAVIOURS_H

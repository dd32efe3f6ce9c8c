//===- Behaviour.h - A program with the places of its source --------------===//
//
// A program knows nothing of MLIR, so its places are numbers. Its reader says
// where they are.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_BEHAVIOUR_H
#define GPU_VALIDATION_KERNEL_BEHAVIOUR_H

#include "gpu-validation/Kernel/Program.h"
#include "mlir/IR/Location.h"

#include <functional>

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

struct Behaviour {
  program::Program program;
  /// The location of an `Origin::place`, without the calls that lead to it. It
  /// owns what it needs, and may run on several threads at once.
  std::function<Location(uint64_t place)> locate;
  /// For a kernel in MLIR, the op at each place. They last as long as the IR.
  std::vector<Operation *> ops = {};

  /// Null for a place that is no op, such as an argument or a shader's line.
  Operation *getOp(program::Origin origin) const {
    return origin.place < ops.size() ? ops[origin.place] : nullptr;
  }
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_BEHAVIOUR_H

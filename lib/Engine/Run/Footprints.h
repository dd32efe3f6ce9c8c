//===- Footprints.h - The bytes that the type of an access allows ---------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_FOOTPRINTS_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_FOOTPRINTS_H

#include "Survey.h"

namespace mlir::gpu_validation::engine {

/// The bytes that an access in bounds may touch: `count` runs of `bytes`, which
/// start at `first` and lie `stride` apart.
struct Footprint {
  int64_t first, bytes, stride = 0, count = 1;

  int64_t getEnd() const {
    return addBounds(first + bytes, multiplyBounds(stride, count - 1));
  }
};

/// There is none unless the strides and the inner extents are constants.
std::optional<Footprint> getFootprint(const Program &program, NodeId id);

/// False if two accesses to one object use different members of a struct.
bool mayShareBytes(const Program &program, NodeId left, NodeId right);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_FOOTPRINTS_H

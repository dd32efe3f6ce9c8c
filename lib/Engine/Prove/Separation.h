//===- Separation.h - All the accesses to one object at once --------------===//
//
// The accesses of an unrolled loop are too many to compare in pairs. These
// proofs look at each access once. Like `Overlap`, they take all to be in
// bounds.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_SEPARATION_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_SEPARATION_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

struct Separation {
  /// An access under the tests that all the accesses share.
  Event all;
  /// The axes, as a mask, along which two workgroups that meet may differ.
  unsigned openAxes;
  Limits limits = {};
};

/// Shows that workgroups use separate stretches of a buffer.
std::optional<Separation> separateGroups(Trace &trace,
                                         ArrayRef<const Event *> accesses);

/// Shows that each workgroup has a tile of a tensor, in which each invocation
/// has its own elements, or each subgroup if the accesses are cooperative.
std::optional<Separation> separateTiles(Trace &trace,
                                        ArrayRef<const Event *> accesses);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_SEPARATION_H

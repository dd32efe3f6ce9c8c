//===- Reach.h - What no scenario can tell --------------------------------===//
//
// A scenario has no number for a vote on data, nor for whatever is computed
// from one. To know that beforehand spares a search that could find nothing.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_REACH_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_REACH_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// The lanes in which a value is unknown in every scenario.
Mask getUnknownLanes(Trace &trace, Expr value, unsigned depth = 0);

/// Whether a scenario that cannot evaluate `condition` takes it that some data
/// makes it true. It does so for a test that all share, and for one of floats.
bool isLeftToData(Expr condition);

/// The lanes of which some scenario may tell that they run `access`, and what
/// `address` is there.
Mask getKnowableLanes(Trace &trace, const Event &access, Expr address);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_REACH_H

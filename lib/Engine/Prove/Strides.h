//===- Strides.h - Addresses that are places in a tensor --------*- C++ -*-===//
//
// In `x + y * pitch + z * plane`, each position is a digit if all that lies
// below its stride spans less than that stride.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_ENGINE_PROVE_STRIDES_H
#define GPU_VALIDATION_ENGINE_PROVE_STRIDES_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// Some accesses to one object, which meet only if their positions are equal
/// along every axis, as long as the host keeps `limits`.
struct Grid {
  /// There is none if the host cannot be asked for that.
  static std::optional<Grid> find(Trace &trace,
                                  ArrayRef<const Event *> accesses);

  /// Whether each place is left to one invocation, or to one subgroup that
  /// cooperates, in all iterations. This looks at each access once, and not at
  /// each pair.
  bool keepsActorsApart(Trace &trace, ArrayRef<const Event *> accesses) const;

  /// The place of a workgroup's tile along each axis, if all `accesses` have
  /// the same. Two workgroups meet only if their places are equal.
  std::optional<SmallVector<Expr, 4>>
  getTile(Trace &trace, ArrayRef<const Event *> accesses) const;

  struct Axis {
    Expr stride;
    /// One for each access. Along the first axis, they count bytes.
    SmallVector<Expr, 2> positions;
  };
  SmallVector<Axis, 4> axes;
  /// The most bytes that one access touches.
  int64_t bytes = 0;
  Limits limits = {};
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_ENGINE_PROVE_STRIDES_H

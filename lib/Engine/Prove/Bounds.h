//===- Bounds.h - Whether the accesses to an object stay within it --------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_BOUNDS_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_BOUNDS_H

#include "Engine/Run/Trace.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpu_validation::engine {

/// A claim that `span` units from some start lie from `floor` to `extent`.
struct BoundsClaim {
  Expr getStart(Trace &trace, Reading reading = Reading::Plain) const;

  const Event *event;
  /// For an unrolled turn of a loop: the same access in the loop's summary.
  const Event *summary;
  /// The index that is the start. Without one, the start is the first byte.
  std::optional<size_t> position;
  int64_t span;
  Expr extent;
  int64_t floor = 0;
};

struct ObjectBounds {
  /// A claim that fails if `excess` is ever positive.
  struct Doubt {
    BoundsClaim claim;
    Expr excess;
    /// No size that the host could choose would be right.
    bool isFutile;
    /// The kernel's own mask, clamp or test lets such data through.
    bool isExpected;
  };

  /// Whether all accesses are in bounds, as long as the host keeps `limits`.
  bool hold() const { return doubts.empty() && !unchecked; }
  bool holdAt(NodeId node) const {
    return !unchecked && !openNodes.contains(node);
  }

  std::vector<std::pair<const Event *, Limits>> limits;
  std::vector<Doubt> doubts;
  /// An access that could not be checked, and why.
  const Event *unchecked = nullptr;
  Gap::Reason reason = Gap::Reason::Size;
  /// The nodes for which the ranges of their indices alone were not enough.
  llvm::SmallSetVector<NodeId, 4> guardedNodes;
  /// The nodes with a claim that is in doubt, or was passed over after a doubt.
  llvm::SmallSetVector<NodeId, 4> openNodes;
  /// Each address is the very polynomial that the trace has for it. Otherwise
  /// some are in bounds only once they have wrapped.
  bool isPlain = true;
};

/// The bounds of each object whose accesses count under `property`.
std::vector<ObjectBounds> checkBounds(Trace &trace, Property property);

inline Property getRaceProperty(Space space) {
  return isResource(space) ? Property::BufferRaces : Property::WorkgroupRaces;
}

inline Property getBoundsProperty(Space space) {
  return space == Space::Private || space == Space::Workgroup
             ? Property::LocalBounds
             : Property::BufferBounds;
}

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_BOUNDS_H

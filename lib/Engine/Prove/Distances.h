//===- Distances.h - Pairs that differ only by a shift --------------------===//
//
// Whether two accesses meet depends on their distance, and not on an offset
// that the whole dispatch adds to both. The rows of an unrolled tile form many
// pairs, but have few distances.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_DISTANCES_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_DISTANCES_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// Remembers the pairs of accesses to one object that were shown not to meet.
class Distances {
public:
  explicit Distances(Trace &trace) : trace(trace) {}

  /// Whether `areApart` holds for the two, or has held for a shifted pair with
  /// the same guards. `question` tells apart the things that it may stand for.
  bool check(const Event &left, const Event &right, unsigned question,
             llvm::function_ref<bool()> areApart);
  void clear() { apart.clear(); }

private:
  /// An access as its form, which it shares with its shifted copies, and its
  /// shift.
  struct Place {
    unsigned form;
    Expr shift;
  };
  Place getPlace(const Event &access);

  Trace &trace;

  DenseMap<std::tuple<const Sum *, const Shape *, const Shape *, const Fact *,
                      int64_t, int64_t, Access::Kind>,
           unsigned>
      forms;
  llvm::DenseSet<std::tuple<unsigned, unsigned, unsigned, const Sum *, int64_t>>
      apart;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_DISTANCES_H

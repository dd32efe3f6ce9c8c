//===- Flow.h - Where a bad value goes ------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_FLOW_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_FLOW_H

#include "Scenario.h"

namespace mlir::gpu_validation::engine {

/// Values that may be garbage, and the lanes in which they may be.
struct Garbage {
  DenseMap<const Symbol *, Mask> symbols;
  /// A read among them is garbage only where nothing has written.
  bool isOnlyIfUnwritten = false;

  /// Adds `results`, and returns whether all could be added.
  bool add(ArrayRef<Expr> results, Mask lanes, LaneTable &table);
};

/// A place at which garbage reaches a store to a buffer, an address or a
/// branch.
struct Arrival {
  Truth truth = Truth::No;
  const Symbol *source = nullptr;
  unsigned sourceLane = 0;
  const Event *use = nullptr;
  bool isInAddress = false;
  /// It is in a cooperative matrix whose other elements may be good.
  bool isInPart = false;
  /// It is in a word whose other bits may be good, such as a ballot.
  bool isInSomeBits = false;
};

/// The surest arrival in a trace that has all values. It follows the garbage
/// through selects, shuffles, and workgroup and private memory, lane by lane.
/// It stops at an arrival that is sure `enough`.
Arrival findArrival(Scenario &scenario, const Garbage &garbage,
                    Truth enough = Truth::Yes);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_FLOW_H

//===- UncoveredReads.h - Reads that may find nothing written ---*- C++ -*-===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_UNCOVEREDREADS_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_UNCOVEREDREADS_H

#include "Inquiry.h"

namespace mlir::gpu_validation::engine {

struct UncoveredRead {
  const Event *event;
  Mask lanes;
  /// What the host could keep for the read to be covered after all.
  std::optional<Limits> limits = {};
};

/// The reads of memory that may not have been written. It ends at the first
/// whose uses the trace lacks. It notes what the rest of the reads rest on.
SmallVector<UncoveredRead> findUncoveredReads(Inquiry &inquiry);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_UNCOVEREDREADS_H

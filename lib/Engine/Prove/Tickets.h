//===- Tickets.h - The numbers that an atomic counter hands out -----------===//
//
// A counter to which a kernel only adds gives each sum a run of numbers of its
// own, and none of them passes the first value by more than all the sums.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_TICKETS_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_TICKETS_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// Fills `Trace::tickets`, and gives each ticket its upper bound as an axiom.
/// Both hold only while the counter is in bounds and free of races.
void findTickets(Trace &trace);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_TICKETS_H

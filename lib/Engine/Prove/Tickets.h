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

/// A number in host values that `value` does not exceed at `event`. It is not
/// negative.
std::optional<Expr> findMost(Trace &trace, Expr value, const Event &event);

/// The most that all the runs of `sum` add to its counter.
std::optional<Expr> findTotal(Trace &trace, const Event &sum);

/// Enters what `draw` gives in `Trace::tickets`, with its upper bound as an
/// axiom. `writes` are all that write its object, in their order.
void addTicket(Trace &trace, const Event &draw, ArrayRef<const Event *> writes);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_TICKETS_H

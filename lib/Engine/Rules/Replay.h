//===- Replay.h - Findings held against a run on plain numbers ------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_REPLAY_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_REPLAY_H

#include "Engine/Run/Influence.h"
#include "Ledger.h"

namespace mlir::gpu_validation::engine {

/// Drops each finding whose witness breaks the conditions of the other
/// properties, unless another case shows it. Lowers to a warning each error
/// that a run on plain numbers does not bear out.
void replayFindings(Ledger &ledger, Trace &trace, const HostTerms &terms);

/// Runs one ordinary dispatch, and reports the races, overruns and deadlocks in
/// it that need neither data nor particular values from the host. This finds
/// what a spent budget would hide, and all the faults of timing.
void findPlainFaults(Ledger &ledger, Trace &trace, const HostTerms &terms,
                     const Influences &influences, size_t steps);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_REPLAY_H

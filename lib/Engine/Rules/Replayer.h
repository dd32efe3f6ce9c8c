//===- Replayer.h - The runs that bear out the findings of one kernel -----===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_REPLAYER_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_REPLAYER_H

#include "Engine/Budgets.h"
#include "Engine/Refute/Incidents.h"
#include "Engine/Run/Influence.h"
#include "Ledger.h"
#include "gpu-validation/Support/Budget.h"

#include <deque>

namespace mlir::gpu_validation::engine {

/// One run, and what went wrong in it.
struct Showing {
  HostValues values;
  Experiment experiment;
  Incident incident;
};

/// Replays the findings of one kernel, whose runs mostly share their values.
class Replayer {
public:
  Replayer(Trace &trace, const HostTerms &terms)
      : trace(trace), program(trace.program), terms(terms) {}

  /// Returns whether the finding stands. If it `mayStray`, its access is not
  /// known to be in bounds.
  bool replay(Ledger::Entry &entry, ArrayRef<Formula> conditions,
              bool mayStray);

  /// Whether the report will have the conditions on the sizes of the buffers.
  bool listsSizes = false;

private:
  // Replay.cpp
  /// Null if the run would be too long for the budget.
  const Run *getRun(const Experiment &experiment);
  bool hasSameAccesses(const Witness &witness, const Incident &incident) const;
  bool tellsOf(const Witness &witness, const Experiment &experiment,
               const Incident &incident) const;
  const Incident *findIncident(const Finding &finding, const Run &run) const;
  const Incident *findIncident(const Finding &finding,
                               const Experiment &experiment);
  bool showsOwnCase(const Finding &finding, const Showing &showing);
  std::optional<HostValues> findValues(const Witness &witness,
                                       std::vector<Formula> claims,
                                       bool areFixed) const;
  std::optional<Showing> show(const Finding &finding, const HostValues &values);

  // Retelling.cpp
  SmallVector<Formula> getOpenValues(const Witness &witness,
                                     const Incident &incident);
  const Formula *findOpenSize(const Witness &witness,
                              const Showing &showing) const;
  bool changesWith(ArrayRef<Formula> open, const Finding &finding,
                   const Showing &showing);
  void adopt(Finding &finding, const Showing &showing, bool isNewCase);

  Trace &trace;
  const Program &program;
  const HostTerms &terms;
  /// Tells for each node which of the host's values it depends on.
  std::optional<Influence> hosts;
  std::deque<std::pair<Experiment, Run>> runs;
  Budget steps{budget::replays};
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_REPLAYER_H

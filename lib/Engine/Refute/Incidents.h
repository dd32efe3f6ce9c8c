//===- Incidents.h - Between witnesses and runs on plain numbers ----------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_INCIDENTS_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_INCIDENTS_H

#include "HostValues.h"
#include "Machine.h"

namespace mlir::gpu_validation::engine {

/// The dispatch of `trace` with `values`. It runs the workgroups of `witness`,
/// or else the first.
Experiment makeExperiment(Trace &trace, const HostTerms &terms,
                          const HostValues &values,
                          const Witness &witness = {});

/// Whether `incident` is more than a bad value that is dropped.
bool doesHarm(const Program &program, const Incident &incident);

/// Makes `witness` tell of `incident`, as it happened in `experiment`.
void retell(Witness &witness, Trace &trace, const Experiment &experiment,
            const Incident &incident);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_INCIDENTS_H

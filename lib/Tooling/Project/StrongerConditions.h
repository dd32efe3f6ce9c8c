//===- StrongerConditions.h - Contracts against those of a baseline -------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_STRONGERCONDITIONS_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_STRONGERCONDITIONS_H

#include "gpu-validation/Report/Fingerprint.h"
#include "gpu-validation/Tooling/Check.h"

namespace mlir::gpu_validation {

/// Adds a warning to each result that asks more of its host, or proves less,
/// than it did in `earlier`. The results have their fingerprints.
void findStrongerConditions(const Report &earlier,
                            const Fingerprinter &fingerprinter,
                            const Workload &workload,
                            MutableArrayRef<Outcome> outcomes);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_STRONGERCONDITIONS_H

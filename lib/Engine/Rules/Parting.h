//===- Parting.h - Invocations that do not arrive together ----------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_PARTING_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_PARTING_H

#include "Inquiry.h"

namespace mlir::gpu_validation::engine {

/// Whether all invocations of a workgroup reach `event`, or none does.
bool isReachedByAll(Trace &trace, const Event &event);

/// What is known of the ways that lead to an event.
struct Parting {
  std::optional<Example> example;
  /// With an example, it has one who arrives and one who does not.
  Witness witness;
};

/// Looks for two lanes in one run of `size`, of which only one reaches `event`.
Parting findParting(Inquiry &inquiry, const Event &event, unsigned size,
                    Witness::Kind kind);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_PARTING_H

//===- Assess.cpp - Applying every rule to one dispatch -------------------===//

#include "gpu-validation/Hazards/Hazards.h"

using namespace mlir::gpu_validation;

hazards::Assessment hazards::assess(const program::Program &program,
                                    const Dispatch &dispatch) {
  Assessment assessment;
  for (Property property : allProperties)
    assessment.proofs.weaken(property, Proof::Unproved);
  return assessment;
}

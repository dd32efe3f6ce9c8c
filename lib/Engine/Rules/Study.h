//===- Study.h - A trace whose premises hold ------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_STUDY_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_STUDY_H

#include "Engine/Prove/Bounds.h"
#include "Engine/Prove/Phases.h"
#include "Engine/Prove/Premises.h"

namespace mlir::gpu_validation::engine {

/// What all the rules share of one trace.
class Study {
public:
  /// Runs the program until no premise fails, and takes the nodes of those that
  /// do out of `mayAssume`. Unless `mayLimit`, no premise needs a condition.
  Study(Survey &survey, const Dispatch &dispatch, Detail detail,
        llvm::BitVector mayAssume, bool mayLimit);

  const ObjectBounds &getBounds(ObjectId object);
  Phases &getPhases() { return phases ? *phases : phases.emplace(*trace); }

  std::optional<Trace> trace;
  /// What a proof about one invocation, and a proof about several, takes to be
  /// settled in memory. Cause zero is a value that may be unwritten. Any other
  /// is one more than an object, which must be free of races.
  Influence ownReads, sharedReads;
  std::optional<Premises> premises;
  llvm::BitVector mayAssume;
  const bool mayLimit;

private:
  /// For workgroup and private memory, and for buffers.
  std::array<std::vector<ObjectBounds>, 2> bounds;
  std::optional<Phases> phases;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_STUDY_H

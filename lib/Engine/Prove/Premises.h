//===- Premises.h - Bearing out what a trace took for granted -------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_PREMISES_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_PREMISES_H

#include "Engine/Run/Influence.h"
#include "Engine/Run/Trace.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpu_validation::engine {

/// The `Premise` events of one trace, each of which is proved, or holds under
/// limits for the host, or fails. The argument is by induction on time: the
/// first premise to be false would have a true guard.
class Premises {
public:
  /// Unless `mayLimit`, a premise that needs a limit fails.
  Premises(Trace &trace, bool mayLimit);

  struct Condition {
    const Event *event;
    /// Where the limits are needed.
    Guard guard;
    Limits limits;
    /// The cause in `influence` that stands for the event's node.
    Influence::Set cause;
  };
  std::vector<Condition> conditions;
  Influence influence;
  /// The cause of each node that takes a premise itself.
  DenseMap<NodeId, Influence::Set> causes;
  /// While there are any, the trace is not to be trusted.
  llvm::SmallSetVector<NodeId, 4> failed;

private:
  bool bearOut(const Event &event, Expr excess, Guard guard);
  bool bearOutByInduction(const Event &event);

  Trace &trace;
  bool mayLimit;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_PREMISES_H

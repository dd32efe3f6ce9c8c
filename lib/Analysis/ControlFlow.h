//===- ControlFlow.h - What decides whether an op runs --------------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_CONTROLFLOW_H
#define GPU_VALIDATION_LIB_ANALYSIS_CONTROLFLOW_H

#include "Evaluator.h"
#include "mlir/IR/Dominance.h"

namespace mlir::gpu_validation {

/// Whether `op` leaves its function.
bool isReturn(Operation *op);

/// What each iteration of `loop` adds to the counter that ends it, or null.
Value getLoopStep(Operation *loop);

/// A branch or a loop that decides whether, or how often, an op runs.
struct Guard {
  Operation *op;
  /// The values that it decides by.
  SmallVector<Value, 3> controls;
  /// The region of `op` that holds the guarded op, if one does.
  Region *region = nullptr;
  /// The successor of `op` that is the only way to the guarded op, if any.
  std::optional<unsigned> successor = {};
  /// The call in which `op` runs.
  const Frame *frame = nullptr;

  /// How often the guarded op runs for each time that `op` does, if `evaluator`
  /// can tell. A loop with a condition counts only its first test.
  std::optional<uint64_t> countRuns(Evaluator &evaluator) const;
};

using Guards = SmallVector<Guard, 2>;

/// The values that an op with regions or successors decides by.
SmallVector<Value, 3> getControls(Operation *op);

/// The control dependences of the ops in one function.
class ControlFlow {
public:
  explicit ControlFlow(Operation *function) : function(function) {}

  /// The guards around `op`, innermost first.
  Guards getGuards(Operation *op);
  /// Whether `op` can run after the region that holds `earlyReturn` has.
  bool follows(Operation *op, Operation *earlyReturn) const;

private:
  const Guards &getGuards(Block *block);

  Operation *function;
  DominanceInfo dominance;
  PostDominanceInfo postDominance;
  DenseMap<Block *, Guards> blockGuards;
  DenseSet<Region *> analyzed;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_CONTROLFLOW_H

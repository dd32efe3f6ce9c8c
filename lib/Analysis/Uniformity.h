//===- Uniformity.h - Which values vary within a workgroup ----------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_UNIFORMITY_H
#define GPU_VALIDATION_LIB_ANALYSIS_UNIFORMITY_H

#include "ControlFlow.h"
#include "mlir/Analysis/DataFlowFramework.h"

namespace mlir::gpu_validation {

/// A set of a function's arguments. Those past the last bit share it.
using ArgumentMask = uint64_t;
inline ArgumentMask getArgumentBit(unsigned number) {
  return ArgumentMask(1) << std::min(number, 63U);
}

/// Why a value may differ between the invocations of a workgroup. For a pointer
/// to private memory it covers the contents too.
struct Variance {
  /// It does so whatever the function is passed.
  bool always = false;
  /// It does so if one of these arguments does.
  ArgumentMask arguments = 0;

  bool holdsFor(ArgumentMask varying) const {
    return always || (arguments & varying) != 0;
  }
};

class UniformityAnalysis;

/// The variance of the values in the functions that one kernel reaches. Each
/// function is solved once, in terms of its arguments.
class Uniformity {
public:
  /// `evaluator` speaks for every invocation of the kernel.
  Uniformity(Evaluator &evaluator, SymbolTableCollection &symbols);

  /// Solves `function`, whose callees must have been solved.
  void solve(Operation *function);
  Variance get(Value value) const;
  /// The values by which variance flows to `value`, from its origin on, where
  /// the function's `varying` arguments vary.
  SmallVector<Value> trace(Value value, ArgumentMask varying) const;

private:
  DataFlowSolver solver;
  UniformityAnalysis *analysis;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_UNIFORMITY_H

//===- CallRoutes.h - The calls that lead to needs ------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_CALLROUTES_H
#define GPU_VALIDATION_LIB_READERS_MLIR_CALLROUTES_H

#include "FunctionSummary.h"

namespace mlir::gpu_validation {

/// A message shows no more calls than this.
constexpr unsigned maxCallsShown = 8;

/// The call graph without the functions that only pass calls on. It is made
/// once, so that kernels which share a long chain of helpers do not each walk
/// it. Functions that lead to a cycle all stay.
class CallRoutes {
public:
  struct Route {
    /// The call in the function where the route starts.
    Operation *call;
    Operation *target;
    /// The last few of the calls that follow, the innermost first.
    SmallVector<Operation *, 0> innerCalls = {};
  };

  CallRoutes(ArrayRef<Operation *> roots, const FunctionSummaries &summaries);

  /// In the order of the calls.
  ArrayRef<Route> operator[](Operation *function) const {
    return functions.find(function)->second.routes;
  }

private:
  struct Function {
    SmallVector<Route, 0> routes;
    /// This also holds until the function is finished, which shows a cycle to
    /// the functions that call back to it.
    bool leadsToCycle = true;
  };
  void finish(Operation *function, const FunctionSummaries &summaries);

  DenseMap<Operation *, Function> functions;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_CALLROUTES_H

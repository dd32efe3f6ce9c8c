//===- Search.h - Looking for a case in which a fault happens -------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_SEARCH_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_SEARCH_H

#include "Scenario.h"

namespace mlir::gpu_validation::engine {

/// A fault that a proof could not rule out.
struct Suspicion {
  /// The events that must run.
  SmallVector<const Event *, 2> events;
  /// Whether the fault happens in a scenario.
  llvm::function_ref<Truth(Scenario &)> test;
  /// Values near whose zeros it may happen.
  SmallVector<Expr, 2> goals = {};
  /// Other guards whose edges are worth a try.
  SmallVector<Guard, 0> hints = {};
  /// Only a fault counts that happens at every large size, or at the edge of
  /// one of the kernel's own tests.
  bool needsAllSizes = false;
  /// The example is to keep its large sizes.
  bool keepsSizes = false;
  std::array<int64_t, 3> leastGroups = {1, 1, 1};
  /// As in `Scenario`.
  std::optional<int64_t> datum = {};
  Sources freeTests = 0;
  /// The most that `test` can give.
  Truth surest = Truth::Yes;
};

/// A scenario in which a suspicion comes true.
struct Example {
  /// The last call of the suspicion's test was with this scenario.
  Scenario scenario;
  /// It needs no particular data, and any large problem shows it.
  bool isCertain = false;
  bool needsData = false;
};

/// Tries the first, the last and the boundary cases, but no further case once
/// it has done `work`. An example that `isTold` to the user is then made small.
std::optional<Example>
findExample(Trace &trace, const Suspicion &suspicion, size_t work,
            llvm::function_ref<bool(const Example &)> isTold);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_SEARCH_H

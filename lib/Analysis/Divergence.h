//===- Divergence.h - Whether invocations really part ways ----------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_DIVERGENCE_H
#define GPU_VALIDATION_LIB_ANALYSIS_DIVERGENCE_H

#include "ControlFlow.h"

namespace mlir::gpu_validation {

/// What stands between the start of a kernel and an op.
struct Path {
  struct Exit {
    Operation *op;
    Guards guards;
  };
  /// Only guards that may vary within a workgroup.
  Guards guards;
  /// Returns that may come first, each with those of its guards that may vary.
  std::vector<Exit> exits;

  /// Some guards were dropped to bound the work.
  bool isPartial = false;

  Guards getAllGuards() const;
  bool empty() const { return guards.empty() && exits.empty(); }
};

struct Divergence {
  enum class Kind : uint8_t { None, Possible, Certain };
  Kind kind;
  /// For `Certain`, a workgroup and two of its invocations, the first of which
  /// runs the op more often.
  std::array<int64_t, 3> workgroup = {};
  std::array<int64_t, 3> often = {};
  std::array<int64_t, 3> seldom = {};
  /// The specialization constants on whose defaults that rests.
  SmallVector<std::string, 0> defaults = {};
};

/// Evaluates `path` for single workgroups and invocations of `dispatch`, with a
/// bounded amount of work.
Divergence findDivergence(const Path &path, const Scenario &dispatch,
                          SymbolTableCollection &symbols);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_DIVERGENCE_H

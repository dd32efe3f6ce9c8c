//===- Defaults.h - What rests on specialization constants ----------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_DEFAULTS_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_DEFAULTS_H

#include "Survey.h"

namespace mlir::gpu_validation::engine {

/// Tells for each node which unset constants its value, or whether it runs, may
/// depend on. A set is a mask. Its top bit stands for the subgroups, and the
/// bit below for all constants that have no bit of their own.
class Defaults {
public:
  using Set = uint64_t;
  static constexpr Set subgroups = Set(1) << 63, constants = ~subgroups;

  Defaults(const Survey &survey, const Dispatch &dispatch);

  Set ofValue(NodeId node) const { return values.empty() ? 0 : values[node]; }
  /// For a node's operands, and for the tests that lead to it.
  Set ofExecution(NodeId node) const {
    return values.empty() ? 0 : values[node] | paths[node];
  }
  Set ofWorkgroupSize() const { return size; }
  /// Such as "the defaults of rows (id 3) and columns (id 4)".
  std::string describe(Set set) const;

private:
  Set add(StringRef name);
  bool propagate(const Survey &survey);

  std::vector<std::string> names;
  std::vector<Set> bits, values, paths, objects;
  Set size = 0;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_DEFAULTS_H

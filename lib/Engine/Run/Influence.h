//===- Influence.h - What each node may depend on -------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_INFLUENCE_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_INFLUENCE_H

#include "Survey.h"

namespace mlir::gpu_validation::engine {

/// Tells for each node which of some causes its value, or whether it runs, may
/// depend on. A set of causes is a mask, in which the last bit stands for all
/// that have no bit of their own.
class Influence {
public:
  using Set = uint64_t;
  static Set getBit(size_t cause) {
    return Set(1) << std::min<size_t>(cause, 63);
  }

  Influence() = default;
  /// `getCauses` gives the causes that arise at a node itself.
  Influence(const Survey &survey, llvm::function_ref<Set(NodeId)> getCauses);

  Set ofValue(NodeId node) const { return values.empty() ? 0 : values[node]; }
  /// For the tests that lead to a node.
  Set ofPath(NodeId node) const { return paths.empty() ? 0 : paths[node]; }
  Set ofExecution(NodeId node) const { return ofValue(node) | ofPath(node); }
  /// For what an access touches, and whether it runs, but not what it stores.
  Set ofAddress(const Program &program, NodeId access) const;

private:
  bool propagate(const Survey &survey);

  std::vector<Set> values, paths, objects;
};

/// The influences that do not depend on how a trace turns out.
struct Influences {
  Influences(const Survey &survey, const Dispatch &dispatch);

  std::vector<SpecConstant> getConstants(Influence::Set set) const;

  const Program &program;
  /// A cause is an index into `Program::constants`.
  Influence defaults;
  Influence::Set sizeDefaults = 0;
  /// The one cause is anything that depends on the subgroups.
  Influence subgroups;
  /// The host values and the uniforms that a write through another binding may
  /// change. A cause is one more than their object.
  Influence bufferScalars;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_INFLUENCE_H

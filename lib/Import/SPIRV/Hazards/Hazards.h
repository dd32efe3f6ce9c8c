//===- Hazards.h - Hazards in the code of a binary ------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_HAZARDS_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_HAZARDS_H

#include "SPIRV/Hazards/Propagation.h"
#include "ShaderBuilder.h"

namespace mlir::gpu_validation::import {

/// Vulkan's upper limit on `subgroupSize`.
constexpr uint32_t maxSubgroupSize = 128;

/// Finds the divergent barriers, zero steps and lane uses of the entry points
/// of one binary, within one budget for all.
class HazardFinder {
public:
  explicit HazardFinder(const Module &module);
  void addTo(const EntryPoint &entry, ShaderBuilder &builder);

private:
  const Module &module;
  Survey survey;
  /// The divisions by zero in array lengths and workgroup sizes.
  std::vector<Scalar> undefinedSizes;
  /// The first array type whose length is not positive, of those that rest on
  /// no default and of those that do.
  std::array<const Instruction *, 2> emptyArrays = {};
  Budget budget{maxHazardSteps};
};

/// What the three searches share. None adds a fact that it found after the
/// budget ran out.
struct HazardContext {
  const Module &module;
  const EntryPoint &entry;
  const Graph &graph;
  ArrayRef<Loop> loops;
  /// For any invocation, with unset constants at their defaults.
  const Outcome &outcome;
  const DefaultTracer &tracer;
  Budget &budget;
  ShaderBuilder &builder;
};

void addDivergentBarriers(const HazardContext &context);
void addZeroSteps(const HazardContext &context);
void addLaneUses(const HazardContext &context);
/// Whether `node` by itself tells something of the subgroup's size, or of the
/// invocation's place in it.
bool showsSubgroupShape(const Module &module, const Node &node);
/// Reports the division that leaves `constant` undefined.
void addUndefinedConstant(const Module &module, const Scalar &constant,
                          Location location, ShaderBuilder &builder);

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_HAZARDS_H

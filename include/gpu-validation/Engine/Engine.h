//===- Engine.h - Finding hazards, or proving that there are none ---------===//
//
// The engine runs a whole workgroup of a program. docs/engine.md says how.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_ENGINE_ENGINE_H
#define GPU_VALIDATION_ENGINE_ENGINE_H

#include "gpu-validation/Kernel/Finding.h"

#include <array>
#include <map>

namespace mlir::gpu_validation::engine {

/// The numbers from `low` to `high`, with both.
struct Range {
  int64_t low = 0;
  int64_t high = 0;

  bool isPoint() const { return low == high; }
  bool operator==(const Range &other) const {
    return low == other.low && high == other.high;
  }
};

/// What is stated about one dispatch of a kernel.
struct Dispatch {
  /// Absent if it is unknown, and in a stage that has no workgroups.
  std::optional<std::array<int64_t, 3>> workgroupSize;
  /// The indices of the `Program::constants` on whose defaults that size rests.
  std::vector<uint32_t> sizeDefaults;
  std::array<std::optional<int64_t>, 3> groups;
  std::map<program::HostValueId, Range> hostValues;
  uint32_t subgroupSize = 32;
  /// If this is false, `NegativeOperands::PoisonInVulkan` holds.
  bool definesNegativeRemainders = false;
};

/// Its places are origins, with no location yet, and it has no messages.
struct Assessment {
  /// At most one for each rule and place, however many calls lead there.
  std::vector<Finding> findings;
  Proofs proofs;
  std::vector<Caveat> conditions, gaps;
  /// If this is false, every subgroup size has the same assessment.
  bool dependsOnSubgroupSize = false;
  /// The steps that each rule took, beyond those of running the program.
  std::vector<std::pair<Rule, size_t>> work;
};

/// Applies every rule to one dispatch. It may run on several threads at once.
Assessment assess(const program::Program &program, const Dispatch &dispatch);

/// Prints what one workgroup does, and then the work of each rule.
void printTrace(const program::Program &program, const Dispatch &dispatch,
                llvm::raw_ostream &out);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_ENGINE_ENGINE_H

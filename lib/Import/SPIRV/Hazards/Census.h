//===- Census.h - Following each invocation of a workgroup ----------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_CENSUS_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_CENSUS_H

#include "SPIRV/Hazards/Hazards.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::gpu_validation::import {

/// What is learned from following each invocation of one workgroup.
class Census {
public:
  Census(const HazardContext &context, ArrayRef<const Site *> suspects,
         bool isFirstWorkgroup);

  /// How the invocations differ at `barrier`, or "" if that is not certain.
  std::string describe(BlockId barrier) const;
  /// Whether all the invocations that reach it leave its loop together.
  bool isUniformExit(BlockId block) const { return uniformExits[block]; }

  /// What holds for every invocation.
  Outcome common;
  /// The branches that some invocation's own id decides.
  llvm::BitVector decided;

private:
  struct Range {
    void add(size_t value) {
      min = std::min(min, value);
      max = std::max(max, value);
    }
    size_t min = SIZE_MAX, max = 0;
  };
  struct LoopTally {
    const Loop *loop;
    bool isComplete = true;
    Range iterations = {}, exit = {};
    /// How often each barrier in the loop is reached.
    llvm::SmallMapVector<BlockId, Range, 2> visits = {};
  };
  void follow(const Assumptions &assumptions);
  void runLoop(LoopTally &tally, const Outcome &outcome,
               const Assumptions &assumptions);

  const HazardContext &context;
  LoopRunner runner;
  size_t invocations = 0;
  /// How many invocations may reach each block.
  std::vector<uint32_t> arrivals;
  std::vector<LoopTally> tallies;
  llvm::BitVector uniformExits;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_CENSUS_H

//===- Survey.h - Whether code can hold a hazard --------------------------===//
//
// One cheap pass over each function, so that an entry point with nothing to
// find pays for no analysis.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_SURVEY_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_SURVEY_H

#include "SPIRV/Reach.h"

namespace mlir::gpu_validation::import {

/// What a function holds, with all that it calls.
struct Summary {
  bool hasBarrier = false;
  /// A barrier under control flow, or after an early return.
  bool hasGuardedBarrier = false;
  /// A divisor or a loop step that may fold to zero or rest on a default.
  bool hasStepOrDivisor = false;
  bool hasLaneUse = false;
  bool mayEndInvocation = false;
};

class Survey {
public:
  explicit Survey(const Module &module);

  /// Surveys the functions of an entry point that has no recursion.
  void add(const EntryPoint &entry);
  Summary get(const Function *function) const {
    return summaries.lookup(function);
  }

private:
  Summary summarize(const Function &function) const;
  bool mayBeZero(Id id) const;
  bool mayBeZeroStep(Id step, function_ref<bool(Id)> isCounter) const;
  bool isStepOrDivisor(const Instruction &instruction, bool isInLoop) const;

  const Module &module;
  bool hasUndefinedConstant = false;
  DenseMap<const Function *, Summary> summaries;
};

bool isWorkgroupBarrier(const Module &module, const Instruction &instruction);
bool isSubgroupOperation(const Instruction &instruction);
/// Whether `opcode` can advance a loop's counter, and leaves it alone if its
/// second operand is zero.
bool isStep(Opcode opcode);
/// Whether `opcode` ends the invocation, and not only the function.
bool endsInvocation(Opcode opcode);

/// An operand that the subgroup size must be large enough for.
struct LaneOperand {
  /// As ShaderOps.td spells it.
  StringRef kind;
  Id value;
};
std::optional<LaneOperand> getLaneOperand(const Instruction &instruction);

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_SURVEY_H

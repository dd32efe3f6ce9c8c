//===- StageChecks.cpp - What only some stages may do ---------------------===//

#include "Judge.h"
#include "gpu-validation/Vulkan/UniversalLimits.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// `compile` declares a variable for each allocation and each binding.
static void checkVariableCount(Judge &judge) {
  // Fifteen variables are kept for the builtins and the push constants.
  constexpr size_t maxAllocations = maxGlobalVariables - 15;
  const Kernel &kernel = judge.kernel;
  const Needs &needs = kernel.needs;
  uint64_t count = needs.privateVariables.size() + needs.bindings.size();
  for (const WorkgroupVariable &variable : needs.workgroupVariables)
    count = llvm::SaturatingAdd<uint64_t>(count, variable.copies);
  if (kernel.form == Kernel::Form::Source && count > maxAllocations)
    judge.report(
        Rule::UnsupportedOp, kernel.location,
        "kernel '" + kernel.name + "' has " + Twine(count) +
            " allocations and bindings, but SPIR-V has room for only " +
            Twine(maxAllocations) + "; merge some of them into arrays");
}

void gpu_validation::checkStages(Judge &judge) {
  checkVariableCount(judge);
  Stage stage = judge.kernel.stage;
  for (const StageUse &use : judge.kernel.needs.stageUses) {
    if (use.stages & llvm::to_underlying(stage))
      continue;
    SmallVector<StringRef> allowed;
    for (Stage other : {Stage::Compute, Stage::Vertex, Stage::Fragment})
      if (use.stages & llvm::to_underlying(other))
        allowed.push_back(getName(other));
    std::string home =
        allowed.empty() ? "a stage that has it"
                        : "a " + llvm::join(allowed, " or ") + " entry point";
    judge
        .report(Rule::StageOp, use.location,
                judge.getSubject() + " uses " + use.subject + ", which the " +
                    getName(stage) + " stage does not have; move it to " + home)
        .vuid = use.vuid;
  }
}

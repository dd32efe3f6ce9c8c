//===- StageChecks.cpp - What only some stages may do ---------------------===//

#include "Judge.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::checkStages(Judge &judge) {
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

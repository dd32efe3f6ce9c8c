//===- SPIRVLimits.cpp - SPIR-V's own limits ------------------------------===//

#include "SPIRVLimits.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::requireAtMost(uint64_t count, size_t limit,
                                   const Twine &subject, StringRef what,
                                   Location location, Needs &needs) {
  if (count > limit)
    needs.faults.push_back({Rule::UnsupportedOp, location,
                            (subject + " has " + Twine(count) + " " + what +
                             ", but SPIR-V has room for only " + Twine(limit) +
                             "; merge some of them into arrays")
                                .str()});
}

void gpu_validation::checkVariableCount(Kernel &kernel) {
  // Fifteen variables are kept for the builtins and the push constants.
  constexpr size_t maxAllocations = maxGlobalVariables - 15;
  Needs &needs = kernel.needs;
  uint64_t count = needs.privateVariables.size() + needs.bindings.size();
  for (const WorkgroupVariable &variable : needs.workgroupVariables)
    count = llvm::SaturatingAdd<uint64_t>(count, variable.copies);
  requireAtMost(count, maxAllocations, "kernel '" + kernel.name + "'",
                "allocations and bindings", kernel.location, needs);
}

//===- InvalidSizes.cpp - Sizes that specialization makes invalid ---------===//

#include "Facts.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

InvalidSizes::InvalidSizes(const Module &module) : module(module) {
  llvm::SmallPtrSet<const Instruction *, 4> divisions;
  auto visitSize = [&](Id size) {
    for (const Scalar &scalar : module.constants.getComponents(size))
      if (scalar.zeroDivision && divisions.insert(scalar.zeroDivision).second)
        undefinedSizes.push_back(scalar);
  };
  visitSize(module.workgroupSizeConstant);
  for (const Instruction &global : module.binary.getGlobals()) {
    if (global.opcode == Opcode::OpTypeArray) {
      visitSize(global[1]);
      Quantity length = module.constants.getNumber(global[1]);
      const Instruction *&first = emptyArrays[length.defaults.any()];
      if (!first && length.value && *length.value <= 0)
        first = &global;
    }
    if (global.opcode == Opcode::OpExecutionModeId)
      llvm::for_each(global.from(2), visitSize);
  }
}

/// The fault is certain unless it rests on `defaults`, which the host may still
/// override.
static Finding makeFault(Location location, const Twine &subject,
                         const Twine &effect, const Defaults &defaults,
                         const Clue &clue, StringRef vuid = {}) {
  Finding fault =
      defaults.none()
          ? makeFinding(Rule::ZeroStep, location, subject + ", " + effect,
                        Certainty::Certain, vuid)
          : makeFinding(Rule::ZeroStep, location,
                        subject + " with " + describe(defaults) + ", " +
                            effect + "; give the host's values with --spec",
                        Certainty::Possible, vuid);
  addNote(fault, clue.location, clue.message);
  return fault;
}

void InvalidSizes::addTo(const EntryPoint &entry, Kernel &kernel) const {
  for (const Scalar &size : undefinedSizes)
    kernel.needs.faults.push_back(makeFault(
        entry.location, "a divisor in a specialization constant is zero",
        "so its value is undefined", size.defaults,
        {module.locate(*size.zeroDivision), "this constant divides by zero"}));
  for (const Instruction *type : emptyArrays) {
    if (!type)
      continue;
    Id constant = (*type)[1];
    Quantity length = module.constants.getNumber(constant);
    kernel.needs.faults.push_back(makeFault(
        entry.location,
        "an array's length is " + Twine(*length.value) +
            (length.defaults.none() ? " after specialization" : ""),
        "but must be at least 1", length.defaults,
        {module.locate(module.binary.get(constant)),
         "this constant is the length"},
        "VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849"));
  }
}

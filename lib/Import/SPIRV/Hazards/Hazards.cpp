//===- Hazards.cpp - Hazards in the code of a binary ----------------------===//

#include "SPIRV/Hazards/Hazards.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

HazardFinder::HazardFinder(const Module &module)
    : module(module), survey(module) {
  llvm::SmallPtrSet<const Instruction *, 4> seen;
  auto note = [&](Id size) {
    for (const Scalar &scalar : module.constants.getComponents(size))
      if (scalar.zeroDivision && seen.insert(scalar.zeroDivision).second)
        undefinedSizes.push_back(scalar);
  };
  note(module.workgroupSizeConstant);
  for (const Instruction &global : module.binary.getGlobals()) {
    if (global.opcode == Opcode::OpTypeArray) {
      note(global[1]);
      Number length = module.constants.getNumber(global[1]);
      const Instruction *&first = emptyArrays[length.defaults.any()];
      if (!first && length.value && *length.value <= 0)
        first = &global;
    }
    if (global.opcode == Opcode::OpExecutionModeId)
      llvm::for_each(global.from(2), note);
  }
}

static void addEmptyArray(const Module &module, const Instruction &type,
                          Location location, ShaderBuilder &builder) {
  Number length = module.constants.getNumber(type[1]);
  std::string subject = "an array's length is " + std::to_string(*length.value);
  StringRef vuid =
      "VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849";
  FaultOp fault =
      length.defaults.none()
          ? builder.addFault(location, Rule::ZeroStep, "certain",
                             subject + " after specialization, but must be at "
                                       "least 1",
                             vuid)
          : builder.addFault(location, Rule::ZeroStep, "undecided",
                             subject + " with " +
                                 builder.describe(length.defaults) +
                                 ", but must be at least 1; give the host's "
                                 "values with --spec",
                             vuid);
  builder.addClue(fault, module.locate(module.binary.get(type[1])),
                  "this constant is the length");
}

/// Runs the searches that `wanted` calls for, and returns those that could not
/// see all the code.
static Summary search(const Module &module, const EntryPoint &entry,
                      const Survey &survey, Summary wanted, Budget &budget,
                      ShaderBuilder &builder) {
  std::optional<Graph> graph = Graph::build(module, entry, survey, budget);
  if (!graph)
    return wanted;
  std::vector<Loop> loops = graph->findLoops(budget);
  Outcome outcome = Outcome::propagate(*graph, {}, budget);
  DefaultTracer tracer(*graph, entry, budget,
                       [&](BlockId block) { return outcome.isDecided(block); });
  HazardContext context{module,  entry,  *graph, loops,
                        outcome, tracer, budget, builder};
  auto run = [&](bool Summary::*kind, void (*add)(const HazardContext &)) {
    if (wanted.*kind && !budget.isSpent())
      add(context);
    wanted.*kind &= budget.isSpent() || graph->skipped.*kind;
  };
  run(&Summary::hasStepOrDivisor, addZeroSteps);
  run(&Summary::hasLaneUse, addLaneUses);
  run(&Summary::hasGuardedBarrier, addDivergentBarriers);
  return wanted;
}

void HazardFinder::addTo(const EntryPoint &entry, ShaderBuilder &builder) {
  for (const Scalar &size : undefinedSizes)
    addUndefinedConstant(module, size, entry.location, builder);
  for (const Instruction *type : emptyArrays)
    if (type)
      addEmptyArray(module, *type, entry.location, builder);
  if (entry.recursiveCall)
    return;
  survey.add(entry);
  Summary wanted = survey.get(entry.function);
  wanted.hasGuardedBarrier &= entry.hasWorkgroups();
  if (!wanted.hasGuardedBarrier && !wanted.hasStepOrDivisor &&
      !wanted.hasLaneUse)
    return;

  Summary left = search(module, entry, survey, wanted, budget, builder);
  auto giveUp = [&](Rule rule, StringRef subject) {
    builder.addFault(entry.location, rule, "undecided",
                     "the code is too large, with its calls expanded, to check "
                     "all its " +
                         subject);
  };
  if (left.hasGuardedBarrier)
    giveUp(Rule::DivergentBarrier, "barriers");
  if (left.hasStepOrDivisor)
    giveUp(Rule::ZeroStep, "loop steps and divisors");
  if (left.hasLaneUse)
    builder.addLaneUse(entry.location, "lane_index", Number());
}

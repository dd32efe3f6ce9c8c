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
    if (global.opcode == Opcode::OpTypeArray)
      note(global[1]);
    if (global.opcode == Opcode::OpExecutionModeId)
      llvm::for_each(global.from(2), note);
  }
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
  if (entry.recursiveCall)
    return;
  survey.add(entry);
  Summary wanted = survey.get(entry.function);
  wanted.hasGuardedBarrier &= entry.hasWorkgroups();
  if (!wanted.hasGuardedBarrier && !wanted.hasStepOrDivisor &&
      !wanted.hasLaneUse)
    return;

  Summary left = search(module, entry, survey, wanted, budget, builder);
  auto giveUp = [&](StringRef rule, StringRef subject) {
    builder.addFault(entry.location, rule, "undecided",
                     "the code is too large, with its calls expanded, to check "
                     "all its " +
                         subject);
  };
  if (left.hasGuardedBarrier)
    giveUp("divergent-barrier", "barriers");
  if (left.hasStepOrDivisor)
    giveUp("zero-step", "loop steps and divisors");
  if (left.hasLaneUse)
    builder.addLaneUse(entry.location, "lane_index", Number());
}

//===- Checks.cpp - Judging kernels against devices -----------------------===//

#include "Judge.h"
#include "gpu-validation/Device/Chips.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Result gpu_validation::checkKernel(const Kernel &kernel, const Device &device,
                                   const CheckOptions &options) {
  static constexpr std::pair<Family, void (*)(Judge &)> families[] = {
      {Family::Workgroups, checkWorkgroups},
      {Family::Subgroups, checkSubgroups},
      {Family::Resources, checkResources},
      {Family::Structure, checkStages},
      {Family::Contracts, checkContracts}};
  Judge judge(kernel, device, options);
  if (isChip(device))
    checkOnChip(judge);
  else
    for (auto [family, check] : families)
      if (!options.family || options.family == family)
        check(judge);
  reportFaults(judge);

  Result result;
  result.module = kernel.moduleName;
  result.kernel = kernel.name;
  result.stage = getName(kernel.stage);
  result.device = device.getName();
  if (options.listRequirements)
    result.requirements = getRequirements(kernel, device);
  result.requiredSubgroupSize = judge.subgroups.required;
  result.findings = std::move(judge.findings);
  if (kernel.stage == Stage::Compute && options.findHazards &&
      options.family.value_or(Family::Memory) == Family::Memory)
    addProofs(judge, result);
  if (options.prove)
    reportCaveats(result);
  conclude(result, options);
  return result;
}

bool gpu_validation::holdsOn(const Fault &fault, const Device &device) {
  return fault.rule == Rule::NoEntryPoint ||
         fault.targets != (isChip(device) ? Targets::Shaders : Targets::Chips);
}

Result gpu_validation::checkFaults(ArrayRef<Fault> faults, const Device &device,
                                   const CheckOptions &options) {
  Result result;
  result.device = device.getName();
  for (const Fault &fault : faults)
    result.findings.push_back(makeFinding(fault));
  conclude(result, options);
  return result;
}

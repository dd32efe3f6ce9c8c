//===- Checks.cpp - Judging kernels against devices -----------------------===//

#include "Judge.h"
#include "gpu-validation/Checks/SubgroupSweep.h"
#include "gpu-validation/Device/Chips.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Result gpu_validation::checkKernel(const Kernel &kernel, const Device &device,
                                   const CheckOptions &options) {
  SubgroupSweep sweep(device, options);
  sweep.add(kernel);
  return std::move(sweep).finish();
}

Finding gpu_validation::makeFinding(const Fault &fault) {
  static constexpr Certainty certainties[] = {
      Certainty::Certain, Certainty::Tolerated, Certainty::Possible,
      Certainty::Noteworthy};
  Finding finding =
      makeFinding(fault.rule, fault.location, fault.message,
                  certainties[size_t(fault.certainty)], fault.vuid);
  for (const Clue &clue : fault.clues)
    addNote(finding, clue.location, clue.message);
  finding.subgroupSizes = fault.subgroupSizes;
  return finding;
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

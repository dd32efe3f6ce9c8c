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

bool gpu_validation::holdsOn(const Finding &fault, const Device &device) {
  return fault.rule == Rule::NoEntryPoint ||
         fault.targets != (isChip(device) ? Targets::Shaders : Targets::Chips);
}

Result gpu_validation::checkFaults(ArrayRef<Finding> faults,
                                   const Device &device,
                                   const CheckOptions &options) {
  Result result;
  result.device = device.getName();
  result.findings = faults;
  conclude(result, options);
  return result;
}

void gpu_validation::appendFindings(std::vector<Finding> findings,
                                    const CheckOptions &options,
                                    Result &result) {
  Result added;
  added.kernel = result.kernel;
  added.findings = std::move(findings);
  conclude(added, options);
  result.verdict = std::max(result.verdict, added.verdict);
  llvm::move(added.findings, std::back_inserter(result.findings));
}

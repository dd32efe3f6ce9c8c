//===- CheckSpecialized.cpp - Checking with the host's constants ----------===//

#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Tooling/Specialize.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// A sweep for each kernel on each device, in the order of the results of
/// `checkKernels`, which must have succeeded.
static std::vector<SubgroupSweep>
planSweeps(const Kernels &kernels, MutableArrayRef<DeviceSelector> devices,
           CheckOptions checks, AssessmentCache &assessments) {
  if (!checks.assessments)
    checks.assessments = &assessments;
  std::vector<SubgroupSweep> sweeps;
  for (const Kernel &kernel : kernels.getKernels()) {
    CheckOptions atKernel = checks;
    atKernel.policy = lookupPolicy(kernel.op, checks.policy);
    for (DeviceSelector &selector : devices)
      sweeps.emplace_back(llvm::cantFail(selector.select(kernel.op)), atKernel);
  }
  return sweeps;
}

llvm::Expected<std::vector<Result>> gpu_validation::checkSpecialized(
    SpecializeFn specialize, const Specialization &values,
    MutableArrayRef<DeviceSelector> devices, const AnalysisOptions &analysis,
    const CheckOptions &checks, HostNames &names) {
  std::vector<std::string> sizeKeys = getSubgroupSizeKeys(values);
  std::vector<Result> results;
  std::vector<SubgroupSweep> sweeps;
  AssessmentCache assessments;
  for (uint32_t size = 1; size <= largestSubgroupSize; size *= 2) {
    // The first size starts the sweeps, and the last ends them.
    if (size != 1 && size != largestSubgroupSize &&
        llvm::none_of(sweeps, [&](const SubgroupSweep &sweep) {
          auto [least, most] = sweep.getDevice().getSubgroupRange();
          return least <= size && size <= most;
        }))
      continue;
    Specialization sized = values;
    for (const std::string &key : sizeKeys)
      sized[key] = std::to_string(size);
    llvm::Expected<SpecializedInput> input = specialize(sized);
    if (!input)
      return input.takeError();
    Kernels kernels = input->shaders ? Kernels(*input->shaders)
                                     : Kernels(input->root, analysis);

    // The first form gives the results that do not depend on the size.
    if (size == 1) {
      if (!checks.assumptions.empty())
        names = HostNames(kernels.getKernels(), checks.assumptions);
      bool isSwept =
          llvm::any_of(input->constants->usedKeys, [&](StringRef key) {
            return llvm::is_contained(sizeKeys, key);
          });
      CheckOptions first = checks;
      first.findHazards &= !isSwept;
      if (llvm::Error error = checkKernels(input->root, kernels, devices, first)
                                  .moveInto(results))
        return error;
      if (!isSwept)
        return results;
      sweeps = planSweeps(kernels, devices, checks, assessments);
    }
    for (auto [index, sweep, result] : llvm::enumerate(
             sweeps, MutableArrayRef(results).take_back(sweeps.size()))) {
      const Kernel &kernel = kernels.getKernels()[index / devices.size()];
      sweep.add(kernel, size);
      if (size == largestSubgroupSize)
        result = finishAndAdvise(std::move(sweep), kernel, checks);
    }
  }
  return results;
}

llvm::Error
gpu_validation::specializeForCompiling(Operation *root,
                                       const Specialization &values) {
  if (!getSubgroupSizeKeys(values).empty())
    return llvm::createStringError(
        "only a check can try a constant at each subgroup size; give a number");
  llvm::Expected<FoundConstants> constants = specializeMLIR(root, values);
  return constants ? constants->verifyKeys(values, "spec")
                   : constants.takeError();
}

Operation *gpu_validation::copyInContext(Operation *root,
                                         OwningOpRef<Operation *> &owner) {
  Operation *copy = root->clone();
  Operation *outermost = copy;
  for (Operation *op = root; op->getParentOp(); op = op->getParentOp()) {
    Operation *parent = op->getParentOp()->cloneWithoutRegions();
    parent->getRegion(op->getParentRegion()->getRegionNumber())
        .emplaceBlock()
        .push_back(outermost);
    outermost = parent;
  }
  owner = outermost;
  return copy;
}

llvm::Expected<std::vector<Result>> gpu_validation::checkSpecializedCopy(
    Operation *root, const Specialization &values,
    MutableArrayRef<DeviceSelector> devices, const AnalysisOptions &analysis,
    const CheckOptions &checks) {
  OwningOpRef<Operation *> owner;
  FoundConstants constants;
  auto specialize =
      [&](const Specialization &sized) -> llvm::Expected<SpecializedInput> {
    if (values.empty())
      return SpecializedInput{root, &constants};
    Operation *copy = copyInContext(root, owner);
    if (llvm::Error error = specializeMLIR(copy, sized).moveInto(constants))
      return error;
    if (llvm::Error error = constants.verifyKeys(sized, "spec"))
      return error;
    return SpecializedInput{copy, &constants};
  };
  HostNames names;
  llvm::Expected<std::vector<Result>> results =
      checkSpecialized(specialize, values, devices, analysis, checks, names);
  if (results)
    if (llvm::Error error = names.verify(checks.assumptions))
      return error;
  return results;
}

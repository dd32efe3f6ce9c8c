//===- ChipChecks.cpp - The rules on CUDA's and ROCm's chips --------------===//
//
// A chip has limits on sizes, counts, clusters and memory. It has no bindings
// or features, and takes any op that its own compiler lowers.
//
//===----------------------------------------------------------------------===//

#include "Dispatches.h"
#include "Judge.h"
#include "gpu-validation/Device/Chips.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The most dynamic memory that any launch of `kernel` asks for, or nullopt if
/// the kernel has no launch.
static std::optional<Quantity> getLaunchedBytes(const Kernel &kernel) {
  std::optional<Quantity> most;
  for (const Launch &launch : kernel.launches)
    if (launch.workgroupSize && launch.groups)
      most = Quantity::larger(most.value_or(0),
                              launch.dynamicMemoryBytes.value_or(0));
  return most;
}

ChipMemory gpu_validation::getChipMemory(const Kernel &kernel) {
  Quantity fixed = 0;
  // A launch takes its dynamic memory whether or not the kernel uses it.
  std::optional<Quantity> dynamic = getLaunchedBytes(kernel);
  for (const WorkgroupVariable &variable : kernel.needs.workgroupVariables)
    if (!variable.sizedByLaunch)
      fixed = fixed + variable.chipBytes * variable.copies;
    else if (!dynamic)
      dynamic =
          Quantity::bounded(variable.packedBytes.getMin(), Quantity::highest);
  return {fixed, dynamic.value_or(0)};
}

static void checkChipMemory(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  auto [fixed, dynamic] = getChipMemory(kernel);
  Quantity total = fixed + dynamic;
  auto staticLimit = int64_t(getStaticMemoryLimit(judge.device));
  Finding *finding = nullptr;
  if (fixed.getMin() > staticLimit &&
      judge.fits(staticLimit + 1, Limit::maxComputeSharedMemorySize)) {
    finding = &judge.report(
        Rule::WorkgroupMemory, kernel.location,
        judge.getSubject() + " declares " + Twine(fixed.getMin()) +
            " bytes of static workgroup memory, but " + judge.getDeviceName() +
            " allows " + Twine(staticLimit) +
            "; take the rest from 'gpu.dynamic_shared_memory'");
    finding->actual = fixed.getMin();
    finding->limit = staticLimit;
  } else {
    finding = judge.check({Rule::WorkgroupMemory, kernel.location, total,
                           Limit::maxComputeSharedMemorySize,
                           "bytes of workgroup memory"});
  }
  if (!finding && isCUDA(judge.device) && dynamic.getMin() > 0 &&
      total.getMin() > int64_t(usualCUDAMemory))
    judge
        .report(Rule::WorkgroupMemory, kernel.location,
                judge.getSubject() + " needs " + Twine(total.getMin()) +
                    " bytes of workgroup memory, so its host must opt in to "
                    "more than " +
                    Twine(usualCUDAMemory) + " with cuFuncSetAttribute")
        .severity = Severity::Remark;
}

/// ROCm counts the invocations along each axis of a dispatch in 32 bits.
static void checkInvocationCounts(Judge &judge) {
  for (const Launch &launch : judge.kernel.launches) {
    Extent size = getWorkgroupSizes(judge.kernel, launch).front();
    for (unsigned axis = 0; launch.groups && axis != 3; ++axis) {
      const Quantity &count = (*launch.groups)[axis];
      Quantity all = count * size[axis];
      if (all.getValue() && count.getMin() <= UINT32_MAX)
        judge.check({Rule::DispatchCount, launch.location, all,
                     Limit::maxComputeWorkGroupCount, "invocations", "", axis});
    }
  }
}

void gpu_validation::checkOnChip(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  if (kernel.form != Kernel::Form::Source || kernel.stage != Stage::Compute) {
    judge.report(Rule::UnsupportedOp, kernel.location,
                 judge.getSubject() + " is a shader, which " +
                     judge.getDeviceName() +
                     " does not load; name a Vulkan or WebGPU device");
    return;
  }
  checkWorkgroups(judge);
  checkLaunchBounds(judge);
  checkClusters(judge);
  checkChipMemory(judge);
  checkStack(judge);
  checkDispatchCounts(judge);
  if (getChipLimits(judge.device).isROCm)
    checkInvocationCounts(judge);
  for (Finding &finding : judge.findings) {
    finding.vuid.clear();
    if (isUnknownChip(judge.device) && finding.severity == Severity::Error)
      markUndecided(finding);
  }
  if (isUnknownChip(judge.device))
    markUndecided(judge.report(
        Rule::DeviceFeature, kernel.location,
        "the limits of " + judge.getDeviceName() + " are not known, so " +
            judge.getSubject() +
            " was checked against those that its maker's chips usually have; "
            "name a similar chip with --device"));
  checkContracts(judge);
}

//===- WorkgroupChecks.cpp - The size of a workgroup ----------------------===//

#include "Judge.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static constexpr WorkgroupLimits computeLimits = {
    Limit::maxComputeWorkGroupSize,
    Limit::maxComputeWorkGroupInvocations,
    Limit::maxComputeSharedMemorySize,
    {"VUID-RuntimeSpirv-x-06429", "VUID-RuntimeSpirv-y-06430",
     "VUID-RuntimeSpirv-z-06431"},
    "VUID-RuntimeSpirv-x-06432",
    "VUID-RuntimeSpirv-Workgroup-06530"};
static constexpr WorkgroupLimits taskLimits = {
    Limit::maxTaskWorkGroupSize,
    Limit::maxTaskWorkGroupInvocations,
    Limit::maxTaskSharedMemorySize,
    {"VUID-RuntimeSpirv-TaskEXT-07291", "VUID-RuntimeSpirv-TaskEXT-07292",
     "VUID-RuntimeSpirv-TaskEXT-07293"},
    "VUID-RuntimeSpirv-TaskEXT-07294",
    "VUID-RuntimeSpirv-maxTaskSharedMemorySize-08759"};
static constexpr WorkgroupLimits meshLimits = {
    Limit::maxMeshWorkGroupSize,
    Limit::maxMeshWorkGroupInvocations,
    Limit::maxMeshSharedMemorySize,
    {"VUID-RuntimeSpirv-MeshEXT-07295", "VUID-RuntimeSpirv-MeshEXT-07296",
     "VUID-RuntimeSpirv-MeshEXT-07297"},
    "VUID-RuntimeSpirv-MeshEXT-07298",
    "VUID-RuntimeSpirv-maxMeshSharedMemorySize-08754"};

const WorkgroupLimits *gpu_validation::getWorkgroupLimits(const Judge &judge) {
  const Kernel &kernel = judge.kernel;
  if (kernel.stage == Stage::Compute)
    return &computeLimits;
  // NVIDIA's older extension has limits of its own, which no field holds.
  bool isOlder =
      llvm::any_of(kernel.needs.features, [](const FeatureNeed &need) {
        return need.anyOf.front() == Feature::VK_NV_mesh_shader;
      });
  if (!hasWorkgroups(kernel.stage) || isOlder ||
      judge.device.supports(Feature::VK_EXT_mesh_shader) == Support::No)
    return nullptr;
  return kernel.stage == Stage::Task ? &taskLimits : &meshLimits;
}

static void checkSize(Judge &judge, const WorkgroupLimits &limits,
                      const Extent &size, Location location) {
  size_t before = judge.findings.size();
  bool isPositive = true;
  for (auto [axis, length] : llvm::enumerate(size)) {
    if (length.getMax() <= 0) {
      isPositive = false;
      Finding &finding = judge.report(
          Rule::WorkgroupZero, location,
          judge.getSubject() + " has a workgroup size of " + format(size) +
              ", but " + Twine("xyz"[axis]) + " must be at least 1 on " +
              judge.getDeviceName() + ", as on any device");
      finding.axis = axis;
      finding.actual = length.getMax();
      markIfDefault(finding, length);
    } else if (length.getMin() > 0 &&
               (length.getValue() || uint64_t(length.getMin()) >
                                         judge.device.get(limits.size, axis))) {
      judge.check({Rule::WorkgroupDimension, location, length, limits.size,
                   "invocations", limits.sizeVUIDs[axis], axis, "",
                   /*notesDefaults=*/false});
    }
  }
  if (!isPositive)
    return;

  // An axis that is not known has at least one invocation.
  Quantity least = Quantity::known(1);
  for (const Quantity &length : size)
    least =
        least * (length.getValue()
                     ? length
                     : Quantity::bounded(std::max<int64_t>(length.getMin(), 1),
                                         Quantity::highest));
  if (least.getValue() ||
      uint64_t(least.getMin()) > judge.device.get(limits.invocations))
    judge.check({Rule::WorkgroupInvocations, location, least,
                 limits.invocations, "invocations", limits.invocationsVUID,
                 std::nullopt, format(size) + " = ", /*notesDefaults=*/false});
  if (judge.findings.size() == before)
    judge.noteDefaults(location, least, "a workgroup size of " + format(size));
}

static void reportUnknown(Judge &judge, const Extent &size, Location location) {
  Quantity all = size[0] * size[1] * size[2];
  Finding &finding = judge.report(
      Rule::WorkgroupSizeUnknown, location,
      "the workgroup size of " + judge.getSubject() + " (" + format(size) +
          ") is not known, so it cannot be checked against " +
          judge.getDeviceName());
  bool isShader = judge.kernel.form == Kernel::Form::SPIRVBinary ||
                  judge.kernel.form == Kernel::Form::WGSL;
  if (all.getConstants().empty())
    finding.message += isShader ? "; write it with plain integer arithmetic"
                                : "; declare it with known_block_size, launch "
                                  "with constants, or give --workgroup-size";
  markIfDefault(finding, all);
  if (!judge.options.compiling)
    markUndecided(finding);
}

void gpu_validation::checkWorkgroups(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  const WorkgroupLimits *limits = getWorkgroupLimits(judge);
  if (!limits)
    return;

  // A kernel that declares no size takes that of each launch.
  std::vector<SizeDeclaration> sizes = kernel.sizes;
  if (sizes.empty())
    for (const Launch &launch : kernel.launches)
      if (launch.workgroupSize)
        sizes.push_back({*launch.workgroupSize, launch.location, {}});
  if (sizes.empty())
    sizes.push_back({Extent(), kernel.location, {}});

  llvm::StringSet<> seen;
  for (const SizeDeclaration &declared : sizes) {
    if (!seen.insert(format(declared.size)).second)
      continue;
    checkSize(judge, *limits, declared.size, declared.location);
    if (!getValues(declared.size))
      reportUnknown(judge, declared.size, declared.location);
  }
}

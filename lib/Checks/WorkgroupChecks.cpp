//===- WorkgroupChecks.cpp - The size of a workgroup ----------------------===//

#include "Judge.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void checkSize(Judge &judge, const Extent &size, Location location) {
  static constexpr StringLiteral vuids[] = {"VUID-RuntimeSpirv-x-06429",
                                            "VUID-RuntimeSpirv-y-06430",
                                            "VUID-RuntimeSpirv-z-06431"};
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
               (length.getValue() ||
                uint64_t(length.getMin()) >
                    judge.device.get(Limit::maxComputeWorkGroupSize, axis))) {
      judge.check({Rule::WorkgroupDimension, location, length,
                   Limit::maxComputeWorkGroupSize, "invocations", vuids[axis],
                   axis, "", /*notesDefaults=*/false});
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
      uint64_t(least.getMin()) >
          judge.device.get(Limit::maxComputeWorkGroupInvocations))
    judge.check({Rule::WorkgroupInvocations, location, least,
                 Limit::maxComputeWorkGroupInvocations, "invocations",
                 "VUID-RuntimeSpirv-x-06432", std::nullopt,
                 format(size) + " = ", /*notesDefaults=*/false});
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
  if (kernel.stage != Stage::Compute)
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
    checkSize(judge, declared.size, declared.location);
    if (!getValues(declared.size))
      reportUnknown(judge, declared.size, declared.location);
  }
}

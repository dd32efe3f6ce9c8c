//===- ChipLaunchChecks.cpp - Launch bounds and clusters ------------------===//
//
// CUDA and ROCm refuse a launch that breaks what its kernel was compiled for.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"
#include "gpu-validation/Device/Chips.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Quantity getProduct(const Extent &size) {
  Quantity product = 1;
  // An axis that is not known is at least 1.
  for (const Quantity &axis : size)
    product = product *
              (axis.getValue()
                   ? axis
                   : Quantity::bounded(std::max<int64_t>(axis.getMin(), 1),
                                       std::max<int64_t>(axis.getMax(), 1)));
  return product;
}

//===----------------------------------------------------------------------===//
// Launch bounds
//===----------------------------------------------------------------------===//

/// A size that is not known is left to the rule `workgroup-size-unknown`.
static void checkBound(Judge &judge, const LaunchBound &bound,
                       const SizeDeclaration &stated) {
  if (bound.exactSize)
    return checkAgreement(
        judge, "a workgroup size",
        {*bound.exactSize, judge.kernel.location, bound.origin}, stated,
        /*mustBeKnown=*/false);
  Quantity invocations = getProduct(stated.size);
  bool isOver = invocations.getMin() > bound.mostInvocations;
  if (!isOver && invocations.getMax() >= bound.leastInvocations)
    return;
  int64_t limit = isOver ? bound.mostInvocations : bound.leastInvocations;
  std::string reason =
      (bound.origin + (isOver ? " allows at most " : " asks for at least ") +
       Twine(limit))
          .str();
  if (bound.origin.empty())
    reason = "MLIR compiles a kernel for at most " + std::to_string(limit) +
             " on ROCm unless it states more; add known_block_size or "
             "rocdl.max_flat_work_group_size";
  Finding &finding =
      judge.report(Rule::WorkgroupSizeMismatch, stated.location,
                   stated.origin + " gives " + judge.getSubject() + " " +
                       format(stated.size) + " invocations, but " + reason);
  finding.actual = isOver ? invocations.getMin() : invocations.getMax();
  finding.limit = limit;
}

void gpu_validation::checkLaunchBounds(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  ChipLimits chip = getChipLimits(judge.device);
  for (const LaunchBound &bound : kernel.bounds) {
    if (!(bound.isForCUDA ? chip.isCUDA : chip.isROCm))
      continue;
    // Another rule holds each launch to a declared size, and whoever declares
    // one can state the bound with it.
    if (!kernel.sizes.empty() && !bound.origin.empty()) {
      checkBound(judge, bound, kernel.sizes.front());
      continue;
    }
    for (const Launch &launch : kernel.launches)
      if (launch.workgroupSize)
        checkBound(judge, bound,
                   {*launch.workgroupSize, launch.location, "the launch"});
  }
}

//===----------------------------------------------------------------------===//
// Clusters
//===----------------------------------------------------------------------===//

static void reportNoClusters(Judge &judge) {
  auto report = [&](Location location, StringRef what) -> Finding & {
    return judge.report(
        Rule::DeviceFeature, location,
        judge.getSubject() + " " + what + " clusters of workgroups, which " +
            judge.getDeviceName() + " lacks; they came with sm_90 and gfx1250");
  };
  if (std::optional<Location> use = judge.kernel.needs.clusterUse)
    report(*use, "uses");
  for (const Launch &launch : judge.kernel.launches) {
    if (!launch.clusterSize || !launch.groups)
      continue;
    Finding &finding = report(launch.location, "is launched in");
    // No source says that a driver refuses a cluster of one workgroup.
    if (getProduct(*launch.clusterSize).getMin() <= 1)
      markUndecided(finding);
  }
}

static void checkClusterSize(Judge &judge, const Extent &size,
                             Location location) {
  ChipLimits chip = getChipLimits(judge.device);
  Quantity groups = getProduct(size);
  auto report = [&](const Twine &reason, int64_t limit) -> Finding & {
    Finding &finding =
        judge.report(Rule::DispatchCount, location,
                     judge.getSubject() + " has clusters of " + format(size) +
                         " workgroups, but " + reason);
    finding.actual = groups.getMin();
    finding.limit = limit;
    return finding;
  };
  std::optional<int64_t> most =
      chip.isCUDA ? judge.kernel.clusters.mostGroups : std::nullopt;
  if (llvm::any_of(size,
                   [](const Quantity &axis) { return axis.getMax() <= 0; }))
    markUndecided(report("a size below 1 has no defined meaning", 1));
  else if (most > 0 && groups.getMin() > *most)
    report("nvvm.cluster_max_blocks allows " + Twine(*most), *most);
  else if (chip.clusterGroups && groups.getMin() > *chip.clusterGroups)
    report(judge.getDeviceName() + " allows " + Twine(*chip.clusterGroups),
           *chip.clusterGroups);
  else if (groups.getMax() > chip.portableClusterGroups)
    markUndecided(
        report(judge.getDeviceName() + " guarantees only " +
                   Twine(chip.portableClusterGroups) +
                   (chip.isCUDA && groups.getMin() > chip.portableClusterGroups
                        ? "; for more, the host must ask the device, and opt "
                          "in with cuFuncSetAttribute"
                        : ""),
               chip.portableClusterGroups));
  else if (most > 0 && groups.getMax() > *most)
    markUndecided(
        report("nvvm.cluster_max_blocks allows only " + Twine(*most), *most));
}

static void checkClustersFill(Judge &judge, const Extent &size,
                              const Launch &launch) {
  for (auto [axis, length, count] : llvm::enumerate(size, *launch.groups)) {
    int64_t divisor = length.getValue().value_or(1);
    if (divisor <= 1 || (count.getValue() && count.getMin() % divisor == 0))
      continue;
    std::string along = (" along " + Twine("xyz"[axis])).str();
    Finding &finding = judge.report(
        Rule::DispatchCount, launch.location,
        count.getValue() ? judge.getSubject() + " is launched with " +
                               Twine(count.getMin()) + " workgroups" + along +
                               ", which is no multiple of the " +
                               Twine(divisor) + " in a cluster"
                         : "the group count of " + judge.getSubject() + along +
                               " must be a multiple of the " + Twine(divisor) +
                               " workgroups in a cluster");
    finding.axis = axis;
    if (!count.getValue())
      finding.severity = Severity::Remark;
  }
}

void gpu_validation::checkClusters(Judge &judge) {
  ChipLimits chip = getChipLimits(judge.device);
  // LLVM leaves a declared size out for a chip without clusters.
  if (chip.portableClusterGroups == 0)
    return reportNoClusters(judge);

  // On CUDA a declared size holds for a launch that gives none.
  const ClusterDeclaration &declared = judge.kernel.clusters;
  std::optional<Extent> implied;
  if (declared.size && chip.isCUDA) {
    implied = declared.size->size;
    checkClusterSize(judge, *implied, declared.size->location);
  }
  for (const Launch &launch : judge.kernel.launches) {
    std::optional<Extent> size = implied ? implied : launch.clusterSize;
    if (!size || !launch.groups)
      continue;
    if (launch.clusterSize && declared.size)
      checkAgreement(judge, "a cluster size", *declared.size,
                     {*launch.clusterSize, launch.location, "the launch"},
                     /*mustBeKnown=*/true);
    if (!implied)
      checkClusterSize(judge, *size, launch.location);
    if (!declared.isGridOfClusters)
      checkClustersFill(judge, *size, launch);
  }
}

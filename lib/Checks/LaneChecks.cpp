//===- LaneChecks.cpp - Needs that rest on the number of lanes ------------===//

#include "Dispatches.h"
#include "Judge.h"

using namespace mlir::gpu_validation;
using namespace mlir;

static Finding makeLaneFinding(Location location, Witness::Kind kind,
                               const Quantity &number, uint32_t sizes) {
  Finding finding =
      makeFinding(Rule::SubgroupSize, location, "",
                  number.isKnown() ? Certainty::Certain : Certainty::Possible);
  Witness witness = {kind};
  witness.number = number.getValue();
  witness.defaults = number.defaults.getConstants();
  finding.witness = std::make_shared<const Witness>(std::move(witness));
  finding.subgroupSizes = sizes;
  return finding;
}

std::vector<Finding>
gpu_validation::findStatedLaneFaults(const Kernel &kernel) {
  std::vector<Finding> findings;
  for (const LaneUse &use : kernel.needs.lanes) {
    bool isIndex = use.kind == LaneUse::Kind::LaneIndex;
    std::optional<int64_t> number = use.value.getValue();
    if (uint32_t sizes = use.sizes & getSizesWhere([&](int64_t size) {
                           return number ? *number > size - isIndex : !isIndex;
                         }))
      findings.push_back(makeLaneFinding(use.location,
                                         isIndex ? Witness::Kind::LaneIndex
                                                 : Witness::Kind::ClusterSize,
                                         use.value, sizes));
  }

  // Cooperative matrices and WGSL's `@subgroup_size` need full subgroups.
  ArrayRef<MatrixUse> matrices = kernel.needs.matrices;
  if (matrices.empty() &&
      !(kernel.form == Kernel::Form::WGSL && kernel.requiredSubgroupSize))
    return findings;
  for (const Extent &workgroup : getWorkgroupSizes(kernel)) {
    const Quantity &x = workgroup[0];
    uint32_t partial = getSizesWhere(
        [&](int64_t size) { return x.getValue().value_or(0) % size != 0; });
    if (partial == 0)
      continue;
    Finding &finding = findings.emplace_back(makeLaneFinding(
        matrices.empty() ? kernel.location : matrices.front().location,
        Witness::Kind::PartialSubgroup, x, partial));
    finding.axis = 0;
    if (!matrices.empty())
      finding.vuid = "VUID-VkPipelineShaderStageCreateInfo-module-08987";
  }
  return findings;
}

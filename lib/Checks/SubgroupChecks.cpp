//===- SubgroupChecks.cpp - Classes and stages of subgroup operations -----===//

#include "Judge.h"
#include "gpu-validation/Device/WebGPU.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void checkStage(Judge &judge, const SubgroupNeed &need) {
  const Device &device = judge.device;
  Stage stage = judge.kernel.stage;
  Finding *finding = nullptr;
  if (need.feature == SubgroupFeature::Basic &&
      device.supports(need.feature) != Support::No) {
    finding = judge.check(Rule::SubgroupStage, need.location,
                          device.supportsSubgroupsIn(stage),
                          "subgroup support in the " + getName(stage) +
                              " stage for " + need.purpose);
    if (finding)
      finding->vuid = "VUID-RuntimeSpirv-None-06343";
  } else if (need.feature == SubgroupFeature::Quad && stage != Stage::Compute &&
             stage != Stage::Fragment) {
    Feature feature = Feature::subgroupQuadOperationsInAllStages;
    finding = judge.check(Rule::SubgroupStage, need.location,
                          device.supports(feature),
                          getName(feature) + " for " + need.purpose);
    if (finding) {
      finding->feature = getName(feature);
      finding->vuid = "VUID-RuntimeSpirv-None-06342";
    }
  }
}

static std::string describeNeed(const SubgroupNeed &need,
                                const Device &device) {
  StringRef optional = device.isWebGPU() ? getWebGPUName(need.feature) : "";
  return ((optional.empty() ? "subgroup feature '" + getName(need.feature).str()
                            : "the feature '" + optional.str()) +
          "' for " + need.purpose);
}

void gpu_validation::checkSubgroups(Judge &judge) {
  for (const SubgroupNeed &need : judge.kernel.needs.subgroups) {
    if (Finding *finding = judge.check(Rule::SubgroupFeature, need.location,
                                       judge.device.supports(need.feature),
                                       describeNeed(need, judge.device))) {
      finding->feature = getName(need.feature);
      if (!judge.device.isWebGPU())
        finding->vuid =
            need.feature == SubgroupFeature::RotateClustered
                ? "VUID-RuntimeSpirv-shaderSubgroupRotateClustered-09566"
                : "VUID-VkShaderModuleCreateInfo-pCode-08740";
    }
    if (!need.declaredOnly)
      checkStage(judge, need);
  }
  if (hasSubgroupSizes(judge.kernel, judge.device))
    checkRequiredSubgroupSize(judge);
  checkMatrices(judge);
}

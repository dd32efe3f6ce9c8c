//===- FeatureChecks.cpp - Features and SPIR-V versions -------------------===//

#include "Judge.h"
#include "gpu-validation/Device/WebGPU.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void checkVersion(Judge &judge) {
  ArrayRef<VersionNeed> versions = judge.kernel.needs.versions;
  if (versions.empty() || judge.device.isWebGPU())
    return;
  const VersionNeed *need = llvm::max_element(
      versions, [](const VersionNeed &a, const VersionNeed &b) {
        return a.version < b.version;
      });
  Version newest = judge.device.getSPIRVVersion();
  if (!(newest < need->version))
    return;
  Finding &finding = judge.report(
      Rule::SPIRVVersion, need->location,
      judge.getSubject() + " needs SPIR-V " + need->version.str() + " for " +
          need->purpose + ", but " + judge.getDeviceName() + " loads at most " +
          newest.str());
  finding.vuid = "VUID-VkShaderModuleCreateInfo-pCode-08737";
  if (need->version == Version{1, 4} && newest == Version{1, 3} &&
      judge.device.supports(Feature::VK_KHR_spirv_1_4) == Support::Unknown)
    markUndecided(finding);
}

/// Whether WebGPU's `shader-f16`, which WGSL needs in any case, covers `need`.
static bool isPartOfShaderF16(const Judge &judge, const FeatureNeed &need) {
  return judge.device.isWebGPU() && judge.kernel.form == Kernel::Form::WGSL &&
         llvm::is_contained({Feature::storageBuffer16BitAccess,
                             Feature::uniformAndStorageBuffer16BitAccess,
                             Feature::storagePushConstant16},
                            need.anyOf.front());
}

void gpu_validation::checkFeatures(Judge &judge) {
  for (const FeatureNeed &need : judge.kernel.needs.features) {
    if (!appliesTo(need, judge.device))
      continue;
    Support support = Support::No;
    for (Feature feature : need.anyOf)
      support = std::max(support, judge.device.supports(feature));
    StringRef name = getName(need.anyOf.front());
    // An extension and the capability that it brings often lack the same thing.
    if (support == Support::Yes || isPartOfShaderF16(judge, need) ||
        llvm::any_of(judge.findings, [&](const Finding &finding) {
          return finding.feature == name;
        }))
      continue;
    std::string shown = name.str();
    if (StringRef optional = getWebGPUName(need.anyOf.front());
        judge.device.isWebGPU() && !optional.empty())
      shown = ("the feature '" + optional + "'").str();
    Finding *finding = judge.check(Rule::DeviceFeature, need.location, support,
                                   shown + " for " + need.purpose);
    finding->feature = name;
    if (!judge.device.isWebGPU())
      finding->vuid = need.vuid.empty()
                          ? "VUID-VkShaderModuleCreateInfo-pCode-08740"
                          : need.vuid;
  }
  checkVersion(judge);
}

//===- Needs.cpp - What code asks of a device -----------------------------===//

#include "gpu-validation/Kernel/Needs.h"
#include "gpu-validation/Vulkan/Capabilities.h"
#include "gpu-validation/Vulkan/Features.h"
#include "gpu-validation/Vulkan/Stages.h"

using namespace mlir;
using namespace mlir::gpu_validation;

StringRef gpu_validation::getName(Binding::Kind kind) {
  static constexpr StringLiteral names[] = {"storage_buffer",
                                            "uniform_buffer",
                                            "storage_image",
                                            "sampled_image",
                                            "sampler",
                                            "combined_image_sampler",
                                            "storage_texel_buffer",
                                            "uniform_texel_buffer",
                                            "input_attachment",
                                            "acceleration_structure",
                                            "external_texture"};
  return names[llvm::to_underlying(kind)];
}

StringRef gpu_validation::getName(StageAmount::Kind kind) {
  static constexpr StringLiteral names[] = {
      "input_locations",       "output_locations", "inter_stage_variables",
      "vertex_attributes",     "texel_offset",     "gather_offset",
      "texture_sampler_pairs", "mesh_vertices",    "mesh_primitives",
      "payload_bytes"};
  return names[llvm::to_underlying(kind)];
}

void Needs::require(ArrayRef<Feature> anyOf, Location location,
                    const Twine &purpose, StringRef vuid) {
  if (llvm::none_of(features, [&](const FeatureNeed &need) {
        return anyOf == ArrayRef(need.anyOf);
      }))
    features.push_back(
        {llvm::to_vector<2>(anyOf), location, purpose.str(), vuid});
}

void Needs::require(const vulkan::FeatureRequirement &requirement,
                    Location location) {
  if (!requirement.anyOf.empty())
    require(requirement.anyOf, location, requirement.purpose, requirement.vuid);
}

void Needs::require(const vulkan::StageRestriction &restriction,
                    Location location) {
  stageUses.push_back(
      {restriction.stages, location, restriction.subject, restriction.vuid});
}

static void requireClass(Needs &needs, SubgroupFeature feature,
                         Location location, const Twine &purpose,
                         bool declaredOnly) {
  for (SubgroupFeature each : {SubgroupFeature::Basic, feature}) {
    auto seen = llvm::find_if(needs.subgroups, [&](const SubgroupNeed &need) {
      return need.feature == each;
    });
    if (seen == needs.subgroups.end())
      needs.subgroups.push_back({each, location, purpose.str(), declaredOnly});
    else if (seen->declaredOnly && !declaredOnly)
      *seen = {each, location, purpose.str()};
  }
}

void Needs::require(SubgroupFeature feature, Location location,
                    const Twine &purpose) {
  requireClass(*this, feature, location, purpose, /*declaredOnly=*/false);
}

void Needs::requireAvailable(SubgroupFeature feature, Location location,
                             const Twine &purpose) {
  requireClass(*this, feature, location, purpose, /*declaredOnly=*/true);
}

void Needs::require(Version version, Location location, const Twine &purpose) {
  if (llvm::none_of(versions, [&](const VersionNeed &need) {
        return need.version == version;
      }))
    versions.push_back({version, location, purpose.str()});
}

/// Adds what declaring `subject` needs, given its entry in Vulkan's table.
static void requireDeclared(Needs &needs, std::optional<Enablers> enablers,
                            Location location, const std::string &subject,
                            StringRef forbiddenVUID, StringRef featureVUID) {
  if (!enablers)
    needs.faults.push_back(makeFinding(
        Rule::SPIRVVersion, location,
        "cannot tell which devices offer " + subject, Certainty::Possible));
  else if (enablers->forbidden)
    needs.faults.push_back(makeFinding(Rule::SPIRVVersion, location,
                                       "Vulkan never allows " + subject,
                                       Certainty::Certain, forbiddenVUID));
  else if (enablers->subgroupFeature)
    requireClass(needs, *enablers->subgroupFeature, location, subject,
                 /*declaredOnly=*/true);
  else if (!enablers->features.empty())
    needs.require(enablers->features, location, subject, featureVUID);
}

void Needs::requireCapability(uint32_t capability, Location location) {
  std::optional<Enablers> enablers = lookupCapability(capability);
  std::string name =
      enablers ? enablers->name.str() : std::to_string(capability);
  requireDeclared(*this, enablers, location, "capability " + name,
                  "VUID-VkShaderModuleCreateInfo-pCode-08739", {});
}

void Needs::requireExtension(StringRef extension, Location location) {
  requireDeclared(*this, lookupExtension(extension), location,
                  "extension " + extension.str(),
                  "VUID-VkShaderModuleCreateInfo-pCode-08741",
                  "VUID-VkShaderModuleCreateInfo-pCode-08742");
}

void Needs::requireBuiltIn(uint32_t builtIn, Location location) {
  std::optional<vulkan::BuiltInRequirement> rule =
      vulkan::lookupBuiltIn(builtIn);
  if (!rule)
    return;
  require(rule->restriction, location);
  if (rule->subgroupFeature)
    requireAvailable(*rule->subgroupFeature, location,
                     rule->restriction.subject);
}

void Needs::requireInStage(Stage stage) {
  for (const SubgroupNeed &need : subgroups)
    if (need.feature == SubgroupFeature::Quad && !need.declaredOnly)
      require(vulkan::forQuadOperation(stage, need.purpose), need.location);
  if (resourceWrite)
    require(vulkan::forResourceWrite(stage), *resourceWrite);
}

void Needs::merge(const Needs &other, LocationAttr calls) {
  auto reach = [&](Location location) -> Location {
    return calls ? CallSiteLoc::get(location, calls) : location;
  };
  auto append = [&](auto &list, const auto &fact) {
    list.push_back(fact);
    list.back().location = reach(fact.location);
  };
  auto appendAll = [&](auto list) {
    for (const auto &fact : other.*list)
      append(this->*list, fact);
  };

  for (const FeatureNeed &need : other.features)
    require(need.anyOf, reach(need.location), need.purpose, need.vuid);
  for (const SubgroupNeed &need : other.subgroups)
    requireClass(*this, need.feature, reach(need.location), need.purpose,
                 need.declaredOnly);
  for (const VersionNeed &need : other.versions)
    require(need.version, reach(need.location), need.purpose);
  if (!resourceWrite && other.resourceWrite)
    resourceWrite = reach(*other.resourceWrite);
  if (!clusterUse && other.clusterUse)
    clusterUse = reach(*other.clusterUse);
  if (!unexplainedValue)
    unexplainedValue = other.unexplainedValue;
  for (Finding fault : other.faults) {
    if (calls) {
      // A fault that has no place of its own stands at the call.
      fault.location = getSourceLocation(
          reach(toLocation(fault.location, calls.getContext())));
      addCalls(fault, calls);
    }
    faults.push_back(std::move(fault));
  }
  appendAll(&Needs::lanes);
  appendAll(&Needs::matrices);
  appendAll(&Needs::stageUses);
  appendAll(&Needs::workgroupVariables);
  appendAll(&Needs::amounts);
  appendAll(&Needs::privateVariables);
  appendAll(&Needs::bindings);
  appendAll(&Needs::pushConstants);
}

bool Needs::empty() const {
  return faults.empty() && features.empty() && subgroups.empty() &&
         versions.empty() && lanes.empty() && matrices.empty() &&
         stageUses.empty() && amounts.empty() && workgroupVariables.empty() &&
         bindings.empty() && pushConstants.empty() &&
         privateVariables.empty() && !resourceWrite && !clusterUse &&
         !unexplainedValue;
}

uint32_t Needs::getSubgroupMask() const {
  uint32_t mask = 0;
  for (const SubgroupNeed &need : subgroups)
    mask |= llvm::to_underlying(need.feature);
  return mask;
}

//===- StageLimitChecks.cpp - A stage's interface and offsets -------------===//

#include "Judge.h"
#include "gpu-validation/Device/WebGPU.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The table "Shader Input and Output Locations" of the Vulkan specification,
/// and its like in WebGPU's.
static std::optional<Limit> getLocationLimit(const Judge &judge, bool isInput) {
  bool isWebGPU = judge.device.isWebGPU();
  switch (judge.kernel.stage) {
  case Stage::Vertex:
    if (isInput)
      return Limit::maxVertexInputAttributes;
    return isWebGPU ? Limit::maxInterStageShaderVariables
                    : Limit::maxVertexOutputComponents;
  case Stage::TessellationControl:
    return isInput ? Limit::maxTessellationControlPerVertexInputComponents
                   : Limit::maxTessellationControlPerVertexOutputComponents;
  case Stage::TessellationEvaluation:
    return isInput ? Limit::maxTessellationEvaluationInputComponents
                   : Limit::maxTessellationEvaluationOutputComponents;
  case Stage::Geometry:
    return isInput ? Limit::maxGeometryInputComponents
                   : Limit::maxGeometryOutputComponents;
  case Stage::Fragment:
    if (isWebGPU)
      return isInput ? Limit::maxInterStageShaderVariables
                     : Limit::maxColorAttachments;
    return isInput ? Limit::maxFragmentInputComponents
                   : Limit::maxFragmentOutputAttachments;
  case Stage::Mesh:
    if (!isInput && getWorkgroupLimits(judge))
      return Limit::maxMeshOutputComponents;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

/// Returns whether there is a finding.
static bool checkLocations(Judge &judge, const StageAmount &locations) {
  bool isInput = locations.kind == StageAmount::Kind::InputLocations;
  std::optional<Limit> limit = getLocationLimit(judge, isInput);
  if (!limit)
    return false;
  Demand demand{Rule::StageLimit,
                locations.location,
                locations.value,
                *limit,
                isInput ? "input locations" : "output locations",
                "VUID-RuntimeSpirv-Location-06272"};
  if (getName(*limit).ends_with("Components")) {
    demand.amount = locations.value * 4;
    demand.unit = isInput ? "input components" : "output components";
    if (demand.amount.getValue() && demand.amount.getMin() != Quantity::highest)
      demand.working =
          std::to_string(locations.value.getMin()) + " locations x 4 = ";
  }
  return judge.check(demand) != nullptr;
}

static void checkOffset(Judge &judge, const StageAmount &offset) {
  static constexpr struct {
    Limit limit;
    StringLiteral unit, vuid;
  } rules[2][2] = {
      {{Limit::maxTexelOffset, "texels of offset",
        "VUID-RuntimeSpirv-OpImageSample-06436"},
       {Limit::minTexelOffset, "texels of negative offset",
        "VUID-RuntimeSpirv-OpImageSample-06435"}},
      {{Limit::maxTexelGatherOffset, "texels of offset in a gather",
        "VUID-RuntimeSpirv-OpImage-06377"},
       {Limit::minTexelGatherOffset, "texels of negative offset in a gather",
        "VUID-RuntimeSpirv-OpImage-06376"}}};
  Quantity distance = offset.value;
  bool isNegative = distance.value && *distance.value < 0;
  if (isNegative)
    distance.value = -std::max(*distance.value, -Quantity::highest);
  const auto &rule =
      rules[offset.kind == StageAmount::Kind::GatherOffset][isNegative];
  judge.check({Rule::StageLimit, offset.location, distance, rule.limit,
               rule.unit, rule.vuid});
}

void gpu_validation::checkStageLimits(Judge &judge) {
  bool hasTooManyLocations = false;
  for (const StageAmount &amount : judge.kernel.needs.amounts) {
    auto check = [&](Limit limit, StringRef unit, StringRef vuid = {}) {
      judge.check(
          {Rule::StageLimit, amount.location, amount.value, limit, unit, vuid});
    };
    // The counts with builtins would only say the same again.
    bool countsBuiltIns = !hasTooManyLocations || judge.demands;
    switch (amount.kind) {
    case StageAmount::Kind::InputLocations:
    case StageAmount::Kind::OutputLocations:
      hasTooManyLocations = checkLocations(judge, amount);
      break;
    case StageAmount::Kind::InterStageVariables:
      if (countsBuiltIns && judge.device.isWebGPU())
        check(Limit::maxInterStageShaderVariables,
              "inter-stage variables, with its builtins");
      break;
    case StageAmount::Kind::VertexAttributes:
      if (countsBuiltIns && isCompatibilityMode(judge.device))
        check(Limit::maxVertexInputAttributes,
              "vertex attributes, with its builtins");
      break;
    case StageAmount::Kind::TexelOffset:
    case StageAmount::Kind::GatherOffset:
      checkOffset(judge, amount);
      break;
    case StageAmount::Kind::MeshVertices:
      if (getWorkgroupLimits(judge))
        check(Limit::maxMeshOutputVertices, "output vertices",
              "VUID-RuntimeSpirv-MeshEXT-07115");
      break;
    case StageAmount::Kind::MeshPrimitives:
      if (getWorkgroupLimits(judge))
        check(Limit::maxMeshOutputPrimitives, "output primitives",
              "VUID-RuntimeSpirv-MeshEXT-07116");
      break;
    case StageAmount::Kind::TextureSamplerPairs:
    case StageAmount::Kind::PayloadBytes:
      // These are checked with the bindings, and with the workgroup's memory.
      break;
    }
  }
}

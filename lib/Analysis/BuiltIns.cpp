//===- BuiltIns.cpp - Where SPIR-V builtins may be used -------------------===//
//
// From the Vulkan specification, "Built-In Variables".
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Analysis/Needs.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::BuiltIn;

/// The mask of stages that have `builtIn`, if not all do.
static std::optional<uint32_t> getStages(BuiltIn builtIn) {
  auto mask = [](auto... stages) {
    return (llvm::to_underlying(stages) | ...);
  };
  switch (builtIn) {
  case BuiltIn::NumWorkgroups:
  case BuiltIn::WorkgroupSize:
  case BuiltIn::WorkgroupId:
  case BuiltIn::LocalInvocationId:
  case BuiltIn::GlobalInvocationId:
  case BuiltIn::LocalInvocationIndex:
  case BuiltIn::NumSubgroups:
  case BuiltIn::SubgroupId:
    return mask(Stage::Compute, Stage::Task, Stage::Mesh);
  case BuiltIn::VertexIndex:
  case BuiltIn::InstanceIndex:
  case BuiltIn::BaseVertex:
  case BuiltIn::BaseInstance:
    return mask(Stage::Vertex);
  case BuiltIn::DrawIndex:
    return mask(Stage::Vertex, Stage::Task, Stage::Mesh);
  case BuiltIn::Position:
  case BuiltIn::PointSize:
    return mask(Stage::Vertex, Stage::TessellationControl,
                Stage::TessellationEvaluation, Stage::Geometry, Stage::Mesh);
  case BuiltIn::ClipDistance:
  case BuiltIn::CullDistance:
  case BuiltIn::Layer:
  case BuiltIn::ViewportIndex:
  case BuiltIn::ViewIndex:
    return ~mask(Stage::Compute);
  case BuiltIn::PrimitiveId:
    return ~mask(Stage::Compute, Stage::Vertex);
  case BuiltIn::InvocationId:
    return mask(Stage::TessellationControl, Stage::Geometry);
  case BuiltIn::TessLevelOuter:
  case BuiltIn::TessLevelInner:
  case BuiltIn::TessCoord:
  case BuiltIn::PatchVertices:
    return mask(Stage::TessellationControl, Stage::TessellationEvaluation);
  case BuiltIn::FragCoord:
  case BuiltIn::PointCoord:
  case BuiltIn::FrontFacing:
  case BuiltIn::SampleId:
  case BuiltIn::SamplePosition:
  case BuiltIn::SampleMask:
  case BuiltIn::FragDepth:
  case BuiltIn::HelperInvocation:
    return mask(Stage::Fragment);
  default:
    return std::nullopt;
  }
}

static std::optional<SubgroupFeature> getSubgroupFeature(BuiltIn builtIn) {
  switch (builtIn) {
  case BuiltIn::SubgroupSize:
  case BuiltIn::SubgroupLocalInvocationId:
  case BuiltIn::NumSubgroups:
  case BuiltIn::SubgroupId:
    return SubgroupFeature::Basic;
  case BuiltIn::SubgroupEqMask:
  case BuiltIn::SubgroupGeMask:
  case BuiltIn::SubgroupGtMask:
  case BuiltIn::SubgroupLeMask:
  case BuiltIn::SubgroupLtMask:
    return SubgroupFeature::Ballot;
  default:
    return std::nullopt;
  }
}

void Needs::requireBuiltIn(uint32_t builtIn, Location location) {
  std::optional<BuiltIn> known = spirv::symbolizeBuiltIn(builtIn);
  if (!known)
    return;
  std::string subject = "builtin " + stringifyBuiltIn(*known).str();
  if (std::optional<uint32_t> stages = getStages(*known))
    stageUses.push_back({*stages, location, subject});
  if (std::optional<SubgroupFeature> feature = getSubgroupFeature(*known))
    require(*feature, location, subject);
}

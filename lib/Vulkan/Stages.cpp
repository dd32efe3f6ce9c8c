//===- Stages.cpp - What only some stages may do --------------------------===//
//
// From "Built-In Variables" and "Vulkan Environment for SPIR-V" in the Vulkan
// specification.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::vulkan;
using spirv::BuiltIn;

static constexpr uint32_t workgroupStages =
    maskOf(Stage::Compute, Stage::Task, Stage::Mesh);
/// The invocations of a patch act as a workgroup for barriers.
static constexpr uint32_t barrierStages =
    workgroupStages | maskOf(Stage::TessellationControl);

StageRestriction vulkan::restrictToWorkgroups(const Twine &subject) {
  return {workgroupStages, subject.str()};
}

StageRestriction vulkan::restrictWorkgroupMemory(const Twine &subject) {
  return {workgroupStages, subject.str(), "VUID-StandaloneSpirv-None-04645"};
}

StageRestriction vulkan::restrictWorkgroupBarrier(const Twine &subject) {
  return {barrierStages, subject.str(), "VUID-StandaloneSpirv-None-04637"};
}

StageRestriction vulkan::restrictWorkgroupScope(const Twine &subject) {
  return {barrierStages, subject.str(), "VUID-StandaloneSpirv-None-07321"};
}

StageRestriction vulkan::restrictMatrix(const Twine &subject) {
  return {maskOf(Stage::Compute), subject.str(),
          "VUID-RuntimeSpirv-cooperativeMatrixSupportedStages-08985"};
}

/// The mask of stages that have `builtIn`, if not all do.
static std::optional<uint32_t> getStages(BuiltIn builtIn) {
  switch (builtIn) {
  case BuiltIn::NumWorkgroups:
  case BuiltIn::WorkgroupSize:
  case BuiltIn::WorkgroupId:
  case BuiltIn::LocalInvocationId:
  case BuiltIn::GlobalInvocationId:
  case BuiltIn::LocalInvocationIndex:
  case BuiltIn::NumSubgroups:
  case BuiltIn::SubgroupId:
    return workgroupStages;
  case BuiltIn::VertexIndex:
  case BuiltIn::InstanceIndex:
  case BuiltIn::BaseVertex:
  case BuiltIn::BaseInstance:
    return maskOf(Stage::Vertex);
  case BuiltIn::DrawIndex:
    return maskOf(Stage::Vertex, Stage::Task, Stage::Mesh);
  case BuiltIn::Position:
  case BuiltIn::PointSize:
    return maskOf(Stage::Vertex, Stage::TessellationControl,
                  Stage::TessellationEvaluation, Stage::Geometry, Stage::Mesh);
  case BuiltIn::ClipDistance:
  case BuiltIn::CullDistance:
  case BuiltIn::Layer:
  case BuiltIn::ViewportIndex:
  case BuiltIn::ViewIndex:
    return ~maskOf(Stage::Compute);
  case BuiltIn::PrimitiveId:
    return ~maskOf(Stage::Compute, Stage::Vertex);
  case BuiltIn::InvocationId:
    return maskOf(Stage::TessellationControl, Stage::Geometry);
  case BuiltIn::TessLevelOuter:
  case BuiltIn::TessLevelInner:
  case BuiltIn::TessCoord:
  case BuiltIn::PatchVertices:
    return maskOf(Stage::TessellationControl, Stage::TessellationEvaluation);
  case BuiltIn::FragCoord:
  case BuiltIn::PointCoord:
  case BuiltIn::FrontFacing:
  case BuiltIn::SampleId:
  case BuiltIn::SamplePosition:
  case BuiltIn::SampleMask:
  case BuiltIn::FragDepth:
  case BuiltIn::HelperInvocation:
    return maskOf(Stage::Fragment);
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

std::optional<BuiltInRequirement> vulkan::lookupBuiltIn(uint32_t builtIn) {
  std::optional<BuiltIn> known = spirv::symbolizeBuiltIn(builtIn);
  if (!known || (!getStages(*known) && !getSubgroupFeature(*known)))
    return std::nullopt;
  return BuiltInRequirement{{getStages(*known).value_or(UINT32_MAX),
                             "builtin " + stringifyBuiltIn(*known).str()},
                            getSubgroupFeature(*known)};
}

std::optional<Stage> vulkan::getStage(uint32_t executionModel) {
  using Model = spirv::ExecutionModel;
  // The spirv dialect lacks the models of SPV_NV_mesh_shader.
  constexpr auto taskNV = Model(5267), meshNV = Model(5268);
  static constexpr std::pair<Model, Stage> stages[] = {
      {Model::GLCompute, Stage::Compute},
      // OpenCL's; the capability that it needs is the finding.
      {Model::Kernel, Stage::Compute},
      {Model::Vertex, Stage::Vertex},
      {Model::TessellationControl, Stage::TessellationControl},
      {Model::TessellationEvaluation, Stage::TessellationEvaluation},
      {Model::Geometry, Stage::Geometry},
      {Model::Fragment, Stage::Fragment},
      {taskNV, Stage::Task},
      {Model::TaskEXT, Stage::Task},
      {meshNV, Stage::Mesh},
      {Model::MeshEXT, Stage::Mesh},
      {Model::RayGenerationKHR, Stage::RayGeneration},
      {Model::IntersectionKHR, Stage::Intersection},
      {Model::AnyHitKHR, Stage::AnyHit},
      {Model::ClosestHitKHR, Stage::ClosestHit},
      {Model::MissKHR, Stage::Miss},
      {Model::CallableKHR, Stage::Callable}};
  for (auto [model, stage] : stages)
    if (llvm::to_underlying(model) == executionModel)
      return stage;
  return std::nullopt;
}

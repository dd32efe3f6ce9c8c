//===- SPIRVNeeds.cpp - What spirv ops need -------------------------------===//

#include "SPIRVFacts.h"
#include "gpu-validation/Device/Capabilities.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::Capability;

static std::string quote(Operation *op) {
  return ("'" + op->getName().getStringRef() + "'").str();
}

/// Adds the need for any one of `alternatives`.
static void requireAny(ArrayRef<Capability> alternatives, Operation *op,
                       Needs &needs) {
  // GLSL's barriers name atomic counters, which Vulkan ignores.
  if (llvm::is_contained(alternatives, Capability::AtomicStorage))
    return;
  SmallVector<Feature> features;
  std::optional<SubgroupFeature> subgroupFeature;
  for (Capability capability : alternatives) {
    std::optional<Enablers> enablers =
        lookupCapability(llvm::to_underlying(capability));
    if (!enablers || enablers->forbidden)
      continue;
    if (!enablers->subgroupFeature && enablers->features.empty())
      return;
    if (!subgroupFeature)
      subgroupFeature = enablers->subgroupFeature;
    llvm::append_range(features, enablers->features);
  }
  if (subgroupFeature)
    needs.require(*subgroupFeature, op->getLoc(), quote(op));
  else if (!features.empty())
    needs.require(features, op->getLoc(), quote(op));
  else if (!alternatives.empty())
    needs.requireCapability(llvm::to_underlying(alternatives.front()),
                            op->getLoc());
}

/// The class of a subgroup reduction or scan, which its group operation
/// decides.
static std::optional<SubgroupFeature> getReductionClass(Operation *op) {
  auto kind = op->getAttrOfType<spirv::GroupOperationAttr>("group_operation");
  if (!kind)
    return std::nullopt;
  if (isa<spirv::GroupNonUniformBallotBitCountOp>(op))
    return SubgroupFeature::Ballot;
  switch (kind.getValue()) {
  case spirv::GroupOperation::Reduce:
  case spirv::GroupOperation::InclusiveScan:
  case spirv::GroupOperation::ExclusiveScan:
    return SubgroupFeature::Arithmetic;
  case spirv::GroupOperation::ClusteredReduce:
    return SubgroupFeature::Clustered;
  default:
    return SubgroupFeature::Partitioned;
  }
}

static void addSubgroupNeeds(Operation *op, Needs &needs) {
  Location location = op->getLoc();
  auto scope = op->getAttrOfType<spirv::ScopeAttr>("execution_scope");
  if (scope && scope.getValue() != spirv::Scope::Subgroup)
    needs.faults.push_back({Rule::UnsupportedOp,
                            location,
                            quote(op) + " must have Subgroup scope in Vulkan",
                            {},
                            Fault::Certainty::Certain,
                            "VUID-StandaloneSpirv-None-04642"});

  Type element =
      op->getNumOperands() ? getElementTypeOrSelf(op->getOperand(0)) : Type();
  if (element && (element.isInteger(8) || element.isInteger(16) ||
                  element.isInteger(64) || element.isF16()))
    needs.require(Feature::shaderSubgroupExtendedTypes, location,
                  quote(op) + " on this type", "VUID-RuntimeSpirv-None-06275");

  auto broadcast = dyn_cast<spirv::GroupNonUniformBroadcastOp>(op);
  if (broadcast && !isa_and_present<spirv::ConstantOp, spirv::ReferenceOfOp>(
                       broadcast.getId().getDefiningOp())) {
    StringRef purpose = "a broadcast from a lane that is not constant";
    needs.require(Feature::subgroupBroadcastDynamicId, location, purpose,
                  "VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06277");
    needs.require(Version{1, 5}, location, purpose);
  }
  if (auto rotate = dyn_cast<spirv::GroupNonUniformRotateKHROp>(op);
      rotate && rotate.getClusterSize())
    needs.require(SubgroupFeature::RotateClustered, location, quote(op));
}

static void addAtomicNeeds(Operation *op, Needs &needs) {
  auto pointer = op->getNumOperands()
                     ? dyn_cast<spirv::PointerType>(op->getOperand(0).getType())
                     : nullptr;
  if (!pointer)
    return;
  bool shared = pointer.getStorageClass() == spirv::StorageClass::Workgroup;
  Type type = pointer.getPointeeType();
  if (type.isInteger(64)) {
    needs.require(shared ? Feature::shaderSharedInt64Atomics
                         : Feature::shaderBufferInt64Atomics,
                  op->getLoc(), "a 64-bit atomic",
                  shared ? "VUID-RuntimeSpirv-None-06279"
                         : "VUID-RuntimeSpirv-None-06278");
    return;
  }
  if (!isa<FloatType>(type))
    return;
  std::string name =
      (Twine(shared ? "shaderShared" : "shaderBuffer") + "Float" +
       Twine(type.getIntOrFloatBitWidth()) +
       (isa<spirv::EXTAtomicFAddOp>(op) ? "AtomicAdd" : "Atomics"))
          .str();
  if (std::optional<Feature> feature = parseFeature(name))
    needs.require(*feature, op->getLoc(), "a floating-point atomic",
                  shared ? "VUID-RuntimeSpirv-None-06285"
                         : "VUID-RuntimeSpirv-None-06284");
}

static void addMatrixUse(Operation *op, Needs &needs) {
  auto spell = [](spirv::CooperativeMatrixType type) {
    std::string name;
    llvm::raw_string_ostream(name) << type.getElementType();
    return name;
  };
  auto typeOf = [](Value value) {
    return cast<spirv::CooperativeMatrixType>(value.getType());
  };
  if (auto product = dyn_cast<spirv::KHRCooperativeMatrixMulAddOp>(op)) {
    auto a = typeOf(product.getA()), b = typeOf(product.getB()),
         c = typeOf(product.getC());
    needs.matrices.push_back(
        {{a.getRows(), b.getColumns(), a.getColumns(), spell(a), spell(b),
          spell(c), spell(typeOf(product))},
         op->getLoc(),
         a.getScope() == spirv::Scope::Workgroup});
    return;
  }
  if (!isa<spirv::KHRCooperativeMatrixLoadOp,
           spirv::KHRCooperativeMatrixStoreOp>(op))
    return;
  auto type =
      typeOf(op->getNumResults() ? op->getResult(0) : op->getOperand(1));
  MatrixShape shape{
      type.getRows(), type.getColumns(), 0, "", "", spell(type), ""};
  if (type.getUse() == spirv::CooperativeMatrixUseKHR::MatrixA)
    shape = {type.getRows(), 0, type.getColumns(), spell(type), "", "", ""};
  else if (type.getUse() == spirv::CooperativeMatrixUseKHR::MatrixB)
    shape = {0, type.getColumns(), type.getRows(), "", spell(type), "", ""};
  needs.matrices.push_back(
      {shape, op->getLoc(), type.getScope() == spirv::Scope::Workgroup});
}

static void addStageUse(Operation *op, Needs &needs) {
  auto only = [&](StringRef vuid, auto... stages) {
    needs.stageUses.push_back(
        {(llvm::to_underlying(stages) | ...), op->getLoc(), quote(op), vuid});
  };
  if (isSPIRVWorkgroupBarrier(op))
    only("VUID-StandaloneSpirv-None-04637", Stage::Compute, Stage::Task,
         Stage::Mesh, Stage::TessellationControl);
  else if (auto barrier = dyn_cast<spirv::MemoryBarrierOp>(op);
           barrier && barrier.getMemoryScope() == spirv::Scope::Workgroup)
    only("VUID-StandaloneSpirv-None-07321", Stage::Compute, Stage::Task,
         Stage::Mesh, Stage::TessellationControl);
  else if (isa<spirv::KillOp, spirv::ImageSampleImplicitLodOp,
               spirv::ImageSampleProjDrefImplicitLodOp>(op))
    only("", Stage::Fragment);
  else if (isa<spirv::EmitVertexOp, spirv::EndPrimitiveOp>(op))
    only("", Stage::Geometry);
  else if (isa<spirv::EXTEmitMeshTasksOp>(op))
    only("", Stage::Task);
  else if (isa<spirv::EXTSetMeshOutputsOp>(op))
    only("", Stage::Mesh);
}

void gpu_validation::addSPIRVNeeds(Operation *op, Needs &needs) {
  Location location = op->getLoc();
  StringRef name = op->getName().stripDialect();
  bool onlyMoved = isa<spirv::LoadOp, spirv::FConvertOp, spirv::SConvertOp,
                       spirv::UConvertOp>(op);
  // An address has no needs that its variable does not have.
  if (!isa<spirv::AccessChainOp>(op))
    for (Type type : op->getResultTypes())
      addSPIRVTypeNeeds(type, onlyMoved, location, needs);
  if (!onlyMoved && !isa<spirv::StoreOp>(op))
    for (Type type : op->getOperandTypes())
      if (!isa<spirv::PointerType>(type))
        addSPIRVTypeNeeds(type, /*onlyMoved=*/false, location, needs);

  bool isSubgroupOp = name.starts_with("GroupNonUniform");
  if (std::optional<SubgroupFeature> reduction =
          isSubgroupOp ? getReductionClass(op) : std::nullopt)
    needs.require(*reduction, location, quote(op));
  // The width of a float atomic settles the choice that the dialect offers.
  else if (auto query = dyn_cast<spirv::QueryCapabilityInterface>(op);
           query && !isa<spirv::EXTAtomicFAddOp>(op))
    for (ArrayRef<Capability> alternatives : query.getCapabilities())
      requireAny(alternatives, op, needs);
  if (auto query = dyn_cast<spirv::QueryMinVersionInterface>(op))
    if (std::optional<spirv::Version> version = query.getMinVersion();
        version > spirv::Version::V_1_0)
      needs.require(Version{1, llvm::to_underlying(*version)}, location,
                    quote(op));

  if (isSubgroupOp)
    addSubgroupNeeds(op, needs);
  if (auto barrier = dyn_cast<spirv::ControlBarrierOp>(op);
      barrier && barrier.getExecutionScope() == spirv::Scope::Subgroup)
    needs.require(SubgroupFeature::Basic, location, "a subgroup barrier");
  if (name.contains("Atomic"))
    addAtomicNeeds(op, needs);
  if (name.starts_with("CL."))
    needs.requireCapability(llvm::to_underlying(Capability::Kernel), location);
  if (isa<spirv::BitCountOp, spirv::BitReverseOp, spirv::BitFieldInsertOp,
          spirv::BitFieldSExtractOp, spirv::BitFieldUExtractOp>(op) &&
      !getElementTypeOrSelf(op->getOperand(0)).isInteger(32))
    needs.require(Feature::maintenance9, location,
                  quote(op) + " on a type that is not 32 bits wide",
                  "VUID-RuntimeSpirv-None-10824");
  if (isa<spirv::VariableOp>(op))
    addSPIRVPrivateVariable(op, needs);
  addMatrixUse(op, needs);
  addStageUse(op, needs);
  addSPIRVRules(op, needs);
}

//===- SPIRVNeeds.cpp - What spirv ops need -------------------------------===//

#include "SPIRVFacts.h"
#include "Vocabulary.h"
#include "gpu-validation/Vulkan/Capabilities.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::Capability;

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

  if (op->getNumOperands() != 0)
    needs.require(vulkan::forSubgroupType(
                      getNumberType(op->getOperand(0).getType()), quote(op)),
                  location);

  auto broadcast = dyn_cast<spirv::GroupNonUniformBroadcastOp>(op);
  if (broadcast && !isa_and_present<spirv::ConstantOp, spirv::ReferenceOfOp>(
                       broadcast.getId().getDefiningOp())) {
    vulkan::FeatureRequirement requirement =
        vulkan::forDynamicBroadcast("a broadcast");
    needs.require(requirement, location);
    needs.require(Version{1, 5}, location, requirement.purpose);
  }
  if (auto rotate = dyn_cast<spirv::GroupNonUniformRotateKHROp>(op);
      rotate && rotate.getClusterSize())
    needs.require(SubgroupFeature::RotateClustered, location, quote(op));
}

/// The type of the first operand of `op`, if that is a pointer.
static spirv::PointerType getTarget(Operation *op) {
  return op->getNumOperands()
             ? dyn_cast<spirv::PointerType>(op->getOperand(0).getType())
             : nullptr;
}

static void addAtomicNeeds(Operation *op, Needs &needs) {
  spirv::PointerType pointer = getTarget(op);
  if (!pointer)
    return;
  auto storage = vulkan::Storage::StorageBuffer;
  if (pointer.getStorageClass() == spirv::StorageClass::Workgroup)
    storage = vulkan::Storage::Workgroup;
  else if (pointer.getStorageClass() == spirv::StorageClass::Image)
    storage = vulkan::Storage::Image;
  needs.require(vulkan::forAtomic(storage,
                                  getNumberType(pointer.getPointeeType()),
                                  isa<spirv::EXTAtomicFAddOp>(op)
                                      ? vulkan::AtomicKind::FloatAdd
                                      : vulkan::AtomicKind::Other,
                                  quote(op)),
                op->getLoc());
}

/// Whether `op` writes to a buffer or an image. What is written in the Uniform
/// class is an old-style storage buffer.
static bool writesResource(Operation *op, bool isAtomic) {
  using spirv::StorageClass;
  if (!isAtomic && !isa<spirv::StoreOp, spirv::CopyMemoryOp>(op))
    return isa<spirv::ImageWriteOp>(op);
  spirv::PointerType pointer = getTarget(op);
  return pointer &&
         llvm::is_contained({StorageClass::StorageBuffer, StorageClass::Uniform,
                             StorageClass::Image},
                            pointer.getStorageClass());
}

static void addMatrix(const MatrixShape &shape, spirv::Scope scope,
                      Location location, Needs &needs) {
  bool isOfWorkgroup = scope == spirv::Scope::Workgroup;
  if (needs.matrices.empty())
    needs.require(vulkan::restrictMatrix(), location);
  if (isOfWorkgroup)
    needs.require(vulkan::forWorkgroupMatrix(), location);
  needs.matrices.push_back({shape, location, isOfWorkgroup});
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
    addMatrix({a.getRows(), b.getColumns(), a.getColumns(), spell(a), spell(b),
               spell(c), spell(typeOf(product))},
              a.getScope(), op->getLoc(), needs);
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
  addMatrix(shape, type.getScope(), op->getLoc(), needs);
}

static void addStageUse(Operation *op, Needs &needs) {
  auto only = [&](Stage stage) {
    needs.stageUses.push_back({vulkan::maskOf(stage), op->getLoc(), quote(op)});
  };
  auto barrier = dyn_cast<spirv::ControlBarrierOp>(op);
  auto fence = dyn_cast<spirv::MemoryBarrierOp>(op);
  if (barrier && barrier.getExecutionScope() == spirv::Scope::Workgroup)
    needs.require(vulkan::restrictWorkgroupBarrier(quote(op)), op->getLoc());
  else if (fence && fence.getMemoryScope() == spirv::Scope::Workgroup)
    needs.require(vulkan::restrictWorkgroupScope(quote(op)), op->getLoc());
  else if (isa<spirv::KillOp, spirv::ImageSampleImplicitLodOp,
               spirv::ImageSampleProjDrefImplicitLodOp>(op))
    only(Stage::Fragment);
  else if (isa<spirv::EmitVertexOp, spirv::EndPrimitiveOp>(op))
    only(Stage::Geometry);
  else if (isa<spirv::EXTEmitMeshTasksOp>(op))
    only(Stage::Task);
  else if (isa<spirv::EXTSetMeshOutputsOp>(op))
    only(Stage::Mesh);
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
  bool isAtomic = name.contains("Atomic");
  if (isAtomic)
    addAtomicNeeds(op, needs);
  if (!needs.resourceWrite && writesResource(op, isAtomic))
    needs.resourceWrite = location;
  if (name.starts_with("CL."))
    needs.requireCapability(llvm::to_underlying(Capability::Kernel), location);
  if (isa<spirv::BitCountOp, spirv::BitReverseOp, spirv::BitFieldInsertOp,
          spirv::BitFieldSExtractOp, spirv::BitFieldUExtractOp>(op))
    needs.require(
        vulkan::forBitFieldOperation(
            getNumberType(op->getOperand(0).getType()).bits, quote(op)),
        location);
  if (isa<spirv::VariableOp>(op))
    addSPIRVPrivateVariable(op, needs);
  addMatrixUse(op, needs);
  addStageUse(op, needs);
  addSPIRVRules(op, needs);
}

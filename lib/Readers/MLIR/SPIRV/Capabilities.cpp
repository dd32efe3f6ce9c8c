//===- Capabilities.cpp - What spirv ops will have to declare -------------===//

#include "gpu-validation/Vulkan/Capabilities.h"
#include "DialectFacts.h"
#include "Readers/MLIR/SPIRVLimits.h"
#include "Readers/MLIR/Vocabulary.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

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
  // The reader of instructions knows the class of a subgroup operation.
  if (subgroupFeature &&
      op->getName().stripDialect().starts_with("GroupNonUniform"))
    return;
  if (subgroupFeature)
    needs.require(*subgroupFeature, op->getLoc(), quote(op));
  else if (!features.empty())
    needs.require(features, op->getLoc(), quote(op));
  else if (!alternatives.empty())
    needs.requireCapability(llvm::to_underlying(alternatives.front()),
                            op->getLoc());
}

static std::optional<vulkan::Storage>
getBlockStorage(spirv::PointerType pointer) {
  // An array of blocks is an array of descriptors.
  Type block = pointer.getPointeeType();
  if (isa<spirv::ArrayType, spirv::RuntimeArrayType>(block))
    block = cast<spirv::CompositeType>(block).getElementType(0);
  auto is = [record = dyn_cast<spirv::StructType>(block)](
                spirv::Decoration decoration) {
    return record && record.hasDecoration(decoration);
  };
  return vulkan::getBlockStorage(llvm::to_underlying(pointer.getStorageClass()),
                                 is(spirv::Decoration::Block),
                                 is(spirv::Decoration::BufferBlock));
}

static void requireArithmetic(Type scalar, Location location, Needs &needs) {
  if (std::optional<uint32_t> capability =
          scalar.isBF16()
              ? llvm::to_underlying(spirv::Capability::BFloat16TypeKHR)
              : vulkan::getArithmeticCapability(getNumberType(scalar)))
    needs.requireCapability(*capability, location);
}

void gpu_validation::addSPIRVTypeCapabilities(Type type, bool onlyMoved,
                                              Location location, Needs &needs) {
  if (type.isInteger(1) || type.isInteger(32) || type.isF32())
    return;
  struct Item {
    Type type;
    /// The kind of block that holds it, if one does.
    std::optional<vulkan::Storage> storage;
    bool isOnlyMoved;
  };
  SmallVector<Item> pending{{type, std::nullopt, onlyMoved}};
  llvm::SmallDenseSet<Type, 8> seenRecords;
  while (!pending.empty()) {
    auto [next, storage, isOnlyMoved] = pending.pop_back_val();
    if (auto pointer = dyn_cast<spirv::PointerType>(next)) {
      pending.push_back({pointer.getPointeeType(), getBlockStorage(pointer),
                         /*isOnlyMoved=*/false});
    } else if (auto record = dyn_cast<spirv::StructType>(next)) {
      requireAtMost(record.getNumElements(), maxMembers, "a struct", "members",
                    location, needs);
      if (seenRecords.insert(record).second)
        for (Type member : record.getElementTypes())
          pending.push_back({member, storage, isOnlyMoved});
    } else if (auto composite = dyn_cast<spirv::CompositeType>(next)) {
      if (isa<spirv::CooperativeMatrixType>(next))
        needs.requireCapability(
            llvm::to_underlying(spirv::Capability::CooperativeMatrixKHR),
            location);
      if (isa<VectorType>(next) && composite.getNumElements() > 4)
        needs.requireCapability(
            llvm::to_underlying(spirv::Capability::Vector16), location);
      pending.push_back({composite.getElementType(0), storage, isOnlyMoved});
    } else if (next.isIntOrFloat()) {
      bool isNarrow = next.getIntOrFloatBitWidth() < 32 && !next.isBF16();
      if (storage)
        needs.require(
            vulkan::forNarrowStorage(*storage, next.getIntOrFloatBitWidth()),
            location);
      if (!isNarrow || (!storage && !isOnlyMoved))
        requireArithmetic(next, location, needs);
    }
  }
}

void gpu_validation::addSPIRVCapabilities(Operation *op, Needs &needs) {
  Location location = op->getLoc();
  StringRef name = op->getName().stripDialect();
  bool onlyMoved = isa<spirv::LoadOp, spirv::FConvertOp, spirv::SConvertOp,
                       spirv::UConvertOp>(op);
  // An address has no needs that its variable does not have.
  if (!isa<spirv::AccessChainOp>(op))
    for (Type type : op->getResultTypes())
      addSPIRVTypeCapabilities(type, onlyMoved, location, needs);
  if (!onlyMoved && !isa<spirv::StoreOp>(op))
    for (Type type : op->getOperandTypes())
      if (!isa<spirv::PointerType>(type))
        addSPIRVTypeCapabilities(type, /*onlyMoved=*/false, location, needs);

  // The width of a float atomic and the group operation of a reduction settle
  // the choice that the dialect offers.
  bool isSettled =
      isa<spirv::EXTAtomicFAddOp>(op) ||
      (name.starts_with("GroupNonUniform") && op->hasAttr("group_operation"));
  if (auto query = dyn_cast<spirv::QueryCapabilityInterface>(op);
      query && !isSettled)
    for (ArrayRef<Capability> alternatives : query.getCapabilities())
      requireAny(alternatives, op, needs);
  if (auto query = dyn_cast<spirv::QueryMinVersionInterface>(op))
    if (std::optional<spirv::Version> version = query.getMinVersion();
        version > spirv::Version::V_1_0)
      needs.require(Version{1, llvm::to_underlying(*version)}, location,
                    quote(op));

  if (auto broadcast = dyn_cast<spirv::GroupNonUniformBroadcastOp>(op);
      broadcast && !isa_and_present<spirv::ConstantOp, spirv::ReferenceOfOp>(
                       broadcast.getId().getDefiningOp()))
    needs.require(Version{1, 5}, location,
                  vulkan::forDynamicBroadcast(quote(op)).purpose);
  if (name.starts_with("CL."))
    needs.requireCapability(llvm::to_underlying(Capability::Kernel), location);
}

void gpu_validation::addSPIRVModuleCapabilities(Operation *op, Needs &needs) {
  auto module = cast<spirv::ModuleOp>(op);
  Location location = module.getLoc();
  auto declare = [&](Capability capability) {
    needs.requireCapability(llvm::to_underlying(capability), location);
  };
  for (auto global : module.getOps<spirv::GlobalVariableOp>())
    addSPIRVTypeCapabilities(global.getType(), /*onlyMoved=*/false,
                             global.getLoc(), needs);
  for (auto function : module.getOps<spirv::FuncOp>())
    if (function.isExternal())
      needs.requireCapability(llvm::to_underlying(Capability::Linkage),
                              function.getLoc());
  if (auto capabilities = spirv::getCapabilities(module.getAddressingModel()))
    declare(capabilities->front());
  if (auto capabilities = spirv::getCapabilities(module.getMemoryModel()))
    declare(capabilities->front());

  std::optional<spirv::VerCapExtAttr> declared = module.getVceTriple();
  if (!declared)
    return;
  needs.require(Version{1, llvm::to_underlying(declared->getVersion())},
                location, "the module's declared version");
  for (spirv::Capability capability : declared->getCapabilities())
    declare(capability);
  for (spirv::Extension extension : declared->getExtensions())
    needs.requireExtension(spirv::stringifyExtension(extension), location);
}

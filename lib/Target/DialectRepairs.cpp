//===- DialectRepairs.cpp - What users' spirv ops lack for Vulkan ---------===//
//
// Upstream's conversions write memory semantics that name no storage class, its
// verifiers let workgroup memory have a layout and an execution mode repeat,
// and its serializer takes any attribute that it does not know for a
// decoration.
//
//===----------------------------------------------------------------------===//

#include "DialectRepairs.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using spirv::MemorySemantics;
using spirv::StorageClass;

static void dropForeignAttributes(Operation *op) {
  for (NamedAttribute attribute : op->getRawDictionaryAttrs()) {
    StringRef name = attribute.getName();
    if (!name.starts_with("fp_") && !name.starts_with("cache_control_") &&
        !spirv::symbolizeDecoration(
            llvm::convertToCamelFromSnakeCase(name, /*capitalizeFirst=*/true)))
      op->removeDiscardableAttr(attribute.getName());
  }
}

/// Vulkan wants an ordering and a storage class both, or neither.
static MemorySemantics completeSemantics(Operation *op, MemorySemantics given) {
  constexpr auto orders = MemorySemantics::Acquire | MemorySemantics::Release |
                          MemorySemantics::AcquireRelease |
                          MemorySemantics::SequentiallyConsistent;
  constexpr auto shared =
      MemorySemantics::UniformMemory | MemorySemantics::WorkgroupMemory;
  constexpr auto memories =
      shared | MemorySemantics::ImageMemory | MemorySemantics::OutputMemory;
  bool isBarrier = isa<spirv::ControlBarrierOp, spirv::MemoryBarrierOp>(op);
  MemorySemantics order = given & orders, memory = given & memories;
  MemorySemantics rest = bitEnumClear(
      given, orders | memories | MemorySemantics::AtomicCounterMemory);
  if (order == MemorySemantics::None && !isa<spirv::MemoryBarrierOp>(op) &&
      (!isBarrier || memory == MemorySemantics::None))
    return rest;
  if (order != MemorySemantics::Acquire && order != MemorySemantics::Release)
    order = MemorySemantics::AcquireRelease;
  return order | rest | (memory == MemorySemantics::None ? shared : memory);
}

static void repairSemantics(Operation *op) {
  for (StringRef name : {"memory_semantics", "semantics", "equal_semantics",
                         "unequal_semantics"}) {
    auto given = op->getAttrOfType<spirv::MemorySemanticsAttr>(name);
    if (!given)
      continue;
    MemorySemantics semantics = completeSemantics(op, given.getValue());
    // A comparison that fails writes nothing, and so cannot release.
    if (name == "unequal_semantics" &&
        bitEnumContainsAny(semantics, MemorySemantics::AcquireRelease))
      semantics = bitEnumClear(semantics, MemorySemantics::AcquireRelease) |
                  MemorySemantics::Acquire;
    op->setAttr(name,
                spirv::MemorySemanticsAttr::get(op->getContext(), semantics));
  }
}

static Type dropLayout(Type type, DenseMap<Type, Type> &cache) {
  if (Type known = cache.lookup(type))
    return known;
  Type plain = type;
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    plain = spirv::ArrayType::get(dropLayout(array.getElementType(), cache),
                                  array.getNumElements());
  if (auto record = dyn_cast<spirv::StructType>(type)) {
    SmallVector<Type> members =
        llvm::map_to_vector(record.getElementTypes(), [&](Type member) {
          return dropLayout(member, cache);
        });
    if (record.hasOffset() || !llvm::equal(members, record.getElementTypes()))
      plain = spirv::StructType::get(members);
  }
  return cache[type] = plain;
}

static void dropWorkgroupLayouts(spirv::ModuleOp module) {
  DenseMap<Type, Type> cache;
  bool hasLayout = false;
  for (auto variable : module.getOps<spirv::GlobalVariableOp>()) {
    if (variable.storageClass() != StorageClass::Workgroup)
      continue;
    Type type = cast<spirv::PointerType>(variable.getType()).getPointeeType();
    // A block asks for its layout.
    if (auto record = dyn_cast<spirv::StructType>(type);
        record && record.hasDecoration(spirv::Decoration::Block))
      return;
    hasLayout |= dropLayout(type, cache) != type;
  }
  if (!hasLayout)
    return;

  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](spirv::PointerType pointer) -> std::pair<Type, WalkResult> {
        if (pointer.getStorageClass() == StorageClass::Workgroup)
          pointer = spirv::PointerType::get(
              dropLayout(pointer.getPointeeType(), cache),
              StorageClass::Workgroup);
        return {pointer, WalkResult::skip()};
      });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Drops repeats, and gives each fragment shader the origin that Vulkan asks
/// for.
static void repairModes(spirv::ModuleOp module) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    if (entry.getExecutionModel() == spirv::ExecutionModel::Fragment)
      spirv::ExecutionModeOp::create(builder, entry.getLoc(), entry.getFn(),
                                     spirv::ExecutionMode::OriginUpperLeft,
                                     builder.getArrayAttr({}));
  DenseSet<Attribute> modes;
  for (auto mode :
       llvm::make_early_inc_range(module.getOps<spirv::ExecutionModeOp>()))
    if (!modes.insert(mode->getAttrDictionary()).second)
      mode.erase();
}

void gpu_validation::repairSPIRVOps(Operation *op) {
  auto module = cast<spirv::ModuleOp>(op);
  module->walk([](Operation *inner) {
    dropForeignAttributes(inner);
    if (StringRef name = inner->getName().getStringRef();
        name.ends_with("Barrier") || name.contains("Atomic"))
      repairSemantics(inner);
  });
  repairModes(module);
  dropWorkgroupLayouts(module);
}

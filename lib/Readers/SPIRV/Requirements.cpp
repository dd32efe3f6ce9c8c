//===- Requirements.cpp - The features that instructions need -------------===//

#include "Facts.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Decoration;
using spv::ExecutionMode;
using spv::StorageClass;
using vulkan::FeatureRequirement;
using vulkan::Storage;

vulkan::NumberType spirv_reader::getNumberType(const Binary &binary, Id type) {
  const Instruction &scalar = binary.getScalarType(type);
  return {scalar.opcode == Opcode::OpTypeFloat, getWidth(scalar)};
}

Requirements::Requirements(const Module &module)
    : layouts(module), module(module), binary(module.binary) {
  for (const Instruction &global : binary.getGlobals())
    if (global.opcode == Opcode::OpMemoryModel)
      usesVulkanMemoryModel =
          global.get<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan;
}

std::optional<BlockUse>
Requirements::getBlock(const Instruction &global) const {
  Id type = 0;
  if (global.opcode == Opcode::OpVariable)
    type = binary.getPointee(global);
  else if (global.opcode == Opcode::OpTypePointer &&
           global.get<StorageClass>(0) == StorageClass::PhysicalStorageBuffer)
    type = global[1];
  else
    return std::nullopt;
  Id block = module.types.get(type).element;
  std::optional<Storage> storage = vulkan::getBlockStorage(
      global[0], binary.getDecoration(block, Decoration::Block).has_value(),
      binary.getDecoration(block, Decoration::BufferBlock).has_value());
  return storage ? std::optional(BlockUse{*storage, type}) : std::nullopt;
}

Requirements::List Requirements::ofBlock(const Instruction &global,
                                         BlockUse use) const {
  Id block = module.types.get(use.type).element;
  // An address may also lead to a part of a block.
  if (!global.isVariable() && !binary.getDecoration(block, Decoration::Block))
    return {};
  List list;
  if (ArrayRef<Id> members = binary.get(block).operands;
      use.storage == Storage::UniformBuffer && !members.empty() &&
      binary.get(members.back()).opcode == Opcode::OpTypeRuntimeArray)
    list.push_back(vulkan::forUnsizedUniformArray());
  list.append(layouts.get(block).getRequirements(use.storage));
  return list;
}

Requirements::List Requirements::ofGlobal(const Instruction &global) const {
  if (global.isAnyOf(Opcode::OpExecutionMode, Opcode::OpExecutionModeId))
    return {vulkan::forExecutionMode(global[1], global[2])};
  if (global.opcode == newer::typeCooperativeMatrix &&
      module.constants.is(global[1], spv::Scope::Workgroup))
    return {vulkan::forWorkgroupMatrix()};
  std::optional<BlockUse> block = getBlock(global);
  List list = block ? ofBlock(global, *block) : List();
  if (global.opcode == Opcode::OpVariable &&
      global.get<StorageClass>(0) == StorageClass::Workgroup && global[1] != 0)
    list.push_back(vulkan::forWorkgroupInitializer());
  return list;
}

Requirements::List Requirements::ofCode(const Instruction &instruction) const {
  if (instruction.isAtomic())
    return {ofAtomic(instruction), ofMemoryScope(instruction[1])};
  if (instruction.isBarrier())
    return {ofMemoryScope(
        instruction[instruction.opcode == Opcode::OpControlBarrier])};
  if (instruction.isBitFieldOperation())
    return {vulkan::forBitFieldOperation(
        getNumberType(binary, binary.get(instruction[0]).type).bits,
        module.quote(instruction))};
  if (instruction.opcode == Opcode::OpReadClockKHR)
    return {vulkan::forClock(
        module.constants.is(instruction[0], spv::Scope::Subgroup))};
  return getSubgroupClass(instruction) ? ofSubgroupOperation(instruction)
                                       : List();
}

FeatureRequirement Requirements::ofAtomic(const Instruction &atomic) const {
  Id type = atomic.opcode == Opcode::OpAtomicStore ? binary.get(atomic[3]).type
                                                   : atomic.type;
  // Atomics on vectors have a capability of their own.
  if (!binary.get(type).isNumberType())
    return {};
  auto storageClass = binary.getTypeOf(atomic[0]).get<StorageClass>(0);
  Storage storage = Storage::StorageBuffer;
  if (storageClass == StorageClass::Image)
    storage = Storage::Image;
  else if (storageClass == StorageClass::Workgroup)
    storage = Storage::Workgroup;
  auto kind = vulkan::AtomicKind::Other;
  if (atomic.opcode == Opcode::OpAtomicFAddEXT)
    kind = vulkan::AtomicKind::FloatAdd;
  else if (atomic.isAnyOf(Opcode::OpAtomicFMinEXT, Opcode::OpAtomicFMaxEXT))
    kind = vulkan::AtomicKind::FloatMinMax;
  return vulkan::forAtomic(storage, getNumberType(binary, type), kind,
                           module.quote(atomic));
}

FeatureRequirement Requirements::ofMemoryScope(Id scope) const {
  Bits bits = module.constants.get(scope).bits;
  return bits.isKnown()
             ? vulkan::forMemoryScope(bits.value, usesVulkanMemoryModel)
             : FeatureRequirement();
}

Requirements::List
Requirements::ofSubgroupOperation(const Instruction &operation) const {
  std::string name = module.quote(operation);
  Id type = operation.opcode == Opcode::OpGroupNonUniformAllEqual
                ? binary.get(operation[1]).type
                : operation.type;
  List list{vulkan::forSubgroupType(getNumberType(binary, type), name)};

  bool isQuad = operation.opcode == Opcode::OpGroupNonUniformQuadBroadcast;
  if ((isQuad || operation.opcode == Opcode::OpGroupNonUniformBroadcast) &&
      !binary.isGlobal(operation[2]))
    list.push_back(vulkan::forDynamicBroadcast(name, isQuad));
  if (operation.opcode == Opcode::OpGroupNonUniformRotateKHR &&
      operation[3] != 0)
    list.push_back(vulkan::forClusteredRotation(name));
  return list;
}

/// Devices differ in whether widths may have different modes, by two properties
/// that device descriptions here do not hold.
void Requirements::addMixedFloatControls(const EntryPoint &entry,
                                         Needs &needs) const {
  auto modes = binary.getModes(entry.function->getHeader().result);
  auto check = [&](ExecutionMode a, ExecutionMode b, StringRef property) {
    auto has = [&](ExecutionMode kind) {
      return llvm::any_of(modes, [&](const Instruction *mode) {
        return mode->get<ExecutionMode>(1) == kind;
      });
    };
    if (has(a) && has(b))
      needs.faults.push_back(makeFinding(
          Rule::DeviceFeature, entry.location,
          "floats of different widths have different modes; cannot tell "
          "whether the device's " +
              property + " allows that",
          Certainty::Possible));
  };
  check(ExecutionMode::DenormPreserve, ExecutionMode::DenormFlushToZero,
        "denormBehaviorIndependence");
  check(ExecutionMode::RoundingModeRTE, ExecutionMode::RoundingModeRTZ,
        "roundingModeIndependence");
}

//===- Declarations.cpp - What a binary as a whole needs ------------------===//

#include "Facts.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;
using spv::Capability;
using spv::ExecutionMode;
using spv::StorageClass;
using vulkan::Storage;

/// The type of a scalar, or of the components of a vector.
static vulkan::NumberType getNumberType(const Binary &binary, Id type) {
  const Instruction &scalar = binary.getScalarType(type);
  return {scalar.opcode == Opcode::OpTypeFloat, getWidth(scalar)};
}

Declarations::Declarations(const Module &module) : module(module) {
  const Binary &binary = module.binary;
  llvm::SetVector<StringRef> extensionSet;
  for (const Instruction &global : binary.getGlobals()) {
    if (global.opcode == Opcode::OpCapability) {
      capabilities.insert({global[0], nullptr});
    } else if (global.opcode == Opcode::OpExtension) {
      extensionSet.insert(abbreviate(global.getString(0)));
    } else if (global.opcode == Opcode::OpMemoryModel) {
      usesVulkanMemoryModel =
          global.get<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan;
    } else if (global.opcode == Opcode::OpExecutionMode ||
               global.opcode == Opcode::OpExecutionModeId) {
      require(global, vulkan::forExecutionMode(global[1], global[2]));
    } else if (global.opcode == Opcode::OpVariable) {
      visitVariable(global);
    } else if (global.opcode == Opcode::OpTypePointer &&
               global.get<StorageClass>(0) ==
                   StorageClass::PhysicalStorageBuffer) {
      visitBlock(global, Storage::StorageBuffer, global[1]);
    } else if (global.opcode == newer::typeCooperativeMatrix) {
      visitMatrixType(global);
    }
  }
  llvm::append_range(extensions, extensionSet);
  for (const Function &function : binary.getFunctions())
    for (const Instruction &instruction : function.body)
      visitCode(instruction);
}

void Declarations::require(const Instruction &cause,
                           vulkan::FeatureRequirement requirement) {
  if (!requirement.anyOf.empty() && llvm::none_of(needs, [&](const auto &need) {
        return need.first.anyOf.front() == requirement.anyOf.front();
      }))
    needs.emplace_back(std::move(requirement), &cause);
}

void Declarations::visitVariable(const Instruction &variable) {
  const Binary &binary = module.binary;
  Id type = binary.getPointee(variable);
  Id block = module.types.get(type).element;
  switch (variable.get<StorageClass>(0)) {
  case StorageClass::StorageBuffer:
  case StorageClass::ShaderRecordBufferKHR:
    return visitBlock(variable, Storage::StorageBuffer, type);
  case StorageClass::Uniform:
    if (ArrayRef<Id> members = binary.get(block).operands;
        binary.getDecoration(block, spv::Decoration::Block) &&
        !members.empty() &&
        binary.get(members.back()).opcode == Opcode::OpTypeRuntimeArray)
      require(variable, vulkan::forUnsizedUniformArray());
    return visitBlock(variable,
                      binary.getDecoration(block, spv::Decoration::BufferBlock)
                          ? Storage::StorageBuffer
                          : Storage::UniformBuffer,
                      type);
  case StorageClass::PushConstant:
    return visitBlock(variable, Storage::PushConstants, type);
  case StorageClass::Workgroup:
    if (binary.getDecoration(block, spv::Decoration::Block))
      visitBlock(variable, Storage::Workgroup, type);
    if (variable[1] != 0)
      require(variable, vulkan::forWorkgroupInitializer());
    return;
  default:
    return;
  }
}

void Declarations::visitBlock(const Instruction &cause, Storage storage,
                              Id type) {
  const TypeFacts &facts = module.types.get(type);
  if (module.binary.getDecoration(facts.element, spv::Decoration::Block) ||
      module.binary.getDecoration(facts.element, spv::Decoration::BufferBlock))
    for (auto &requirement :
         layouts.get(facts.element).getRequirements(storage))
      require(cause, std::move(requirement));

  for (unsigned bits : {8, 16}) {
    std::optional<uint32_t> capability =
        vulkan::getStorageCapability(storage, bits);
    if (!capability || !(bits == 8 ? facts.layout.has8BitElements
                                   : facts.layout.has16BitElements))
      continue;
    // Untyped pointers may read narrow elements as wider ones.
    if (declares(*capability) ||
        declares(llvm::to_underlying(newer::untypedPointers)))
      noteUse(*capability, cause);
    else
      require(cause, vulkan::forNarrowStorage(storage, bits,
                                              /*declaresCapability=*/false));
  }
}

void Declarations::visitMatrixType(const Instruction &type) {
  if (module.constants.is(type[1], spv::Scope::Workgroup))
    require(type, vulkan::forWorkgroupMatrix());
  require(type, vulkan::forMatrixIn({module.binary.getMajorVersion(),
                                     module.binary.getMinorVersion()}));
}

void Declarations::noteUse(uint32_t capability, const Instruction &use) {
  auto *found = capabilities.find(capability);
  if (found != capabilities.end() && !found->second)
    found->second = &use;
}

void Declarations::visitCode(const Instruction &instruction) {
  const Binary &binary = module.binary;
  if (auto capability = vulkan::getArithmeticCapability(
          getNumberType(binary, instruction.type)))
    noteUse(*capability, instruction);

  if (instruction.isAtomic()) {
    visitAtomic(instruction);
    visitMemoryScope(instruction, instruction[1]);
  } else if (instruction.isBarrier()) {
    visitMemoryScope(
        instruction,
        instruction[instruction.opcode == Opcode::OpControlBarrier]);
  } else if (instruction.isBitFieldOperation()) {
    require(instruction,
            vulkan::forBitFieldOperation(
                getNumberType(binary, binary.get(instruction[0]).type).bits,
                quote(instruction.opcode)));
  } else if (instruction.opcode == Opcode::OpReadClockKHR) {
    require(instruction, vulkan::forClock(module.constants.is(
                             instruction[0], spv::Scope::Subgroup)));
  } else if (getSubgroupClass(instruction)) {
    visitSubgroupOperation(instruction);
  }
}

void Declarations::visitAtomic(const Instruction &atomic) {
  const Binary &binary = module.binary;
  Id type = atomic.opcode == Opcode::OpAtomicStore ? binary.get(atomic[3]).type
                                                   : atomic.type;
  // Atomics on vectors have a capability of their own.
  if (!binary.get(type).isNumberType())
    return;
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
  require(atomic, vulkan::forAtomic(storage, getNumberType(binary, type), kind,
                                    quote(atomic.opcode)));
}

void Declarations::visitMemoryScope(const Instruction &instruction, Id scope) {
  if (Bits bits = module.constants.get(scope).bits; bits.isKnown())
    require(instruction,
            vulkan::forMemoryScope(bits.value, usesVulkanMemoryModel));
}

void Declarations::visitSubgroupOperation(const Instruction &operation) {
  const Binary &binary = module.binary;
  std::string name = quote(operation.opcode);
  Id type = operation.opcode == Opcode::OpGroupNonUniformAllEqual
                ? binary.get(operation[1]).type
                : operation.type;
  require(operation,
          vulkan::forSubgroupType(getNumberType(binary, type), name));

  bool isQuad = operation.opcode == Opcode::OpGroupNonUniformQuadBroadcast;
  if ((isQuad || operation.opcode == Opcode::OpGroupNonUniformBroadcast) &&
      !binary.isGlobal(operation[2]))
    require(operation, vulkan::forDynamicBroadcast(name, isQuad));
  if (operation.opcode == Opcode::OpGroupNonUniformRotateKHR &&
      operation[3] != 0)
    require(operation, vulkan::forClusteredRotation(name));
}

/// Devices differ in whether widths may have different modes, by two properties
/// that device descriptions here do not hold.
static void addMixedFloatControls(const Module &module, const EntryPoint &entry,
                                  Kernel &kernel) {
  auto modes = module.binary.getModes(entry.function->getHeader().result);
  auto check = [&](ExecutionMode a, ExecutionMode b, StringRef property) {
    auto has = [&](ExecutionMode kind) {
      return llvm::any_of(modes, [&](const Instruction *mode) {
        return mode->get<ExecutionMode>(1) == kind;
      });
    };
    if (has(a) && has(b))
      kernel.needs.faults.push_back(
          {Rule::DeviceFeature,
           entry.location,
           ("floats of different widths have different modes; cannot tell "
            "whether the device's " +
            property + " allows that")
               .str(),
           {},
           Fault::Certainty::Undecided});
  };
  check(ExecutionMode::DenormPreserve, ExecutionMode::DenormFlushToZero,
        "denormBehaviorIndependence");
  check(ExecutionMode::RoundingModeRTE, ExecutionMode::RoundingModeRTZ,
        "roundingModeIndependence");
}

void Declarations::addTo(const EntryPoint &entry, Kernel &kernel) const {
  auto locate = [&](const Instruction *cause) {
    bool hasPlace = cause && (cause->isVariable() ||
                              module.binary.getParent(*cause) != nullptr);
    return hasPlace ? module.locate(*cause) : entry.location;
  };
  kernel.needs.require(
      Version{module.binary.getMajorVersion(), module.binary.getMinorVersion()},
      entry.location, "the version in the binary's header");
  for (auto [number, use] : capabilities)
    kernel.declarations.push_back(
        {SPIRVDeclaration::Kind::Capability, locate(use),
         getName(static_cast<Capability>(number)).str(),
         static_cast<uint32_t>(number)});
  for (StringRef extension : extensions)
    kernel.declarations.push_back(
        {SPIRVDeclaration::Kind::Extension, entry.location, extension.str()});
  for (const auto &[requirement, cause] : needs)
    kernel.needs.require(requirement, locate(cause));
  addMixedFloatControls(module, entry, kernel);
}

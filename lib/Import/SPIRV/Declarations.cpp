//===- Declarations.cpp - What a binary as a whole needs ------------------===//
//
// The rules and their VUIDs are those of "Runtime SPIR-V Validation", in the
// Vulkan specification's appendix "Vulkan Environment for SPIR-V".
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Facts.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;
using spv::Capability;
using spv::ExecutionMode;
using spv::StorageClass;

namespace {
/// The rule for elements of one width in one kind of memory.
struct StorageRule {
  StringLiteral memory;
  unsigned width;
  /// Declaring it needs the feature in any case.
  Capability capability;
  StringLiteral feature, otherFeature, vuid;
};
} // namespace

static constexpr StorageRule storageRules[] = {
    {"a storage buffer", 8, Capability::StorageBuffer8BitAccess,
     "storageBuffer8BitAccess", "", "06328"},
    {"a uniform buffer", 8, Capability::UniformAndStorageBuffer8BitAccess,
     "uniformAndStorageBuffer8BitAccess", "", "06329"},
    {"push constants", 8, Capability::StoragePushConstant8,
     "storagePushConstant8", "", "06330"},
    {"a workgroup block", 8,
     Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
     "workgroupMemoryExplicitLayout8BitAccess", "", "10756"},
    {"a storage buffer", 16, Capability::StorageBuffer16BitAccess,
     "storageBuffer16BitAccess", "storageBuffer8BitAccess", "11161"},
    {"a uniform buffer", 16, Capability::UniformAndStorageBuffer16BitAccess,
     "uniformAndStorageBuffer16BitAccess", "uniformAndStorageBuffer8BitAccess",
     "06332"},
    {"push constants", 16, Capability::StoragePushConstant16,
     "storagePushConstant16", "storagePushConstant8", "06333"},
    {"a workgroup block", 16,
     Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
     "workgroupMemoryExplicitLayout16BitAccess", "", "10757"}};

/// The capability that arithmetic on the scalar `type` needs.
static std::optional<Capability> getTypeCapability(const Instruction &type) {
  bool isInteger = type.opcode == Opcode::OpTypeInt;
  switch (getWidth(type)) {
  case 8:
    return Capability::Int8;
  case 16:
    return isInteger ? Capability::Int16 : Capability::Float16;
  case 64:
    return isInteger ? Capability::Int64 : Capability::Float64;
  default:
    return std::nullopt;
  }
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
      visitMode(global);
    } else if (global.opcode == Opcode::OpVariable) {
      visitVariable(global);
    } else if (global.opcode == Opcode::OpTypePointer &&
               global.get<StorageClass>(0) ==
                   StorageClass::PhysicalStorageBuffer) {
      visitStorage(global, "a storage buffer", global[1]);
    } else if (global.opcode == newer::typeCooperativeMatrix) {
      visitMatrixType(global);
    }
  }
  llvm::append_range(extensions, extensionSet);
  for (const Function &function : binary.getFunctions())
    for (const Instruction &instruction : function.body)
      visitCode(instruction);
}

void Declarations::require(const Instruction &cause, ArrayRef<StringRef> anyOf,
                           const Twine &purpose, const Twine &vuid) {
  if (neededFeatures.insert(anyOf.front()).second)
    needs.push_back({&cause, llvm::to_vector_of<std::string, 2>(anyOf),
                     purpose.str(), ("VUID-RuntimeSpirv-" + vuid).str()});
}

bool Declarations::declares(Capability capability) const {
  return capabilities.contains(llvm::to_underlying(capability));
}

void Declarations::visitMode(const Instruction &mode) {
  switch (mode.get<ExecutionMode>(1)) {
  case ExecutionMode::LocalSizeId:
    return require(mode, {"maintenance4"}, "the LocalSizeId execution mode",
                   "LocalSizeId-06434");
  case ExecutionMode::SubgroupUniformControlFlowKHR:
    return require(mode, {"shaderSubgroupUniformControlFlow"},
                   "the SubgroupUniformControlFlowKHR execution mode",
                   "SubgroupUniformControlFlowKHR-06379");
  case ExecutionMode::SignedZeroInfNanPreserve:
    return visitFloatControl(mode, "SignedZeroInfNanPreserve", 6293);
  case ExecutionMode::DenormPreserve:
    return visitFloatControl(mode, "DenormPreserve", 6296);
  case ExecutionMode::DenormFlushToZero:
    return visitFloatControl(mode, "DenormFlushToZero", 6299);
  case ExecutionMode::RoundingModeRTE:
    return visitFloatControl(mode, "RoundingModeRTE", 6302);
  case ExecutionMode::RoundingModeRTZ:
    return visitFloatControl(mode, "RoundingModeRTZ", 6305);
  default:
    return;
  }
}

/// The VUIDs for 16, 32 and 64 bits are numbered from `firstVUID`.
void Declarations::visitFloatControl(const Instruction &mode, StringRef name,
                                     unsigned firstVUID) {
  uint32_t width = mode[2];
  if (width != 16 && width != 32 && width != 64)
    return;
  std::string property = ("shader" + name + "Float" + Twine(width)).str();
  require(mode, {property}, "the " + name + " execution mode",
          property + "-0" + Twine(firstVUID + (width / 32)));
}

void Declarations::visitVariable(const Instruction &variable) {
  const Binary &binary = module.binary;
  Id type = binary.getPointee(variable);
  Id block = module.types.get(type).element;
  switch (variable.get<StorageClass>(0)) {
  case StorageClass::StorageBuffer:
  case StorageClass::ShaderRecordBufferKHR:
    return visitStorage(variable, "a storage buffer", type);
  case StorageClass::Uniform:
    return visitStorage(
        variable,
        binary.getDecoration(block, spv::Decoration::BufferBlock)
            ? "a storage buffer"
            : "a uniform buffer",
        type);
  case StorageClass::PushConstant:
    return visitStorage(variable, "push constants", type);
  case StorageClass::Workgroup:
    if (binary.getDecoration(block, spv::Decoration::Block))
      visitStorage(variable, "a workgroup block", type);
    if (variable[1] != 0)
      require(variable, {"shaderZeroInitializeWorkgroupMemory"},
              "a workgroup variable with an initializer",
              "shaderZeroInitializeWorkgroupMemory-06372");
    return;
  default:
    return;
  }
}

void Declarations::visitStorage(const Instruction &cause, StringRef memory,
                                Id type) {
  const TypeFacts &facts = module.types.get(type);
  visitLayout(cause, memory, facts.element);
  for (const StorageRule &rule : storageRules) {
    if (!(rule.width == 8 ? facts.has8BitElements : facts.has16BitElements) ||
        rule.memory != memory)
      continue;
    // Untyped pointers may read narrow elements as wider ones.
    if (declares(rule.capability) || declares(newer::untypedPointers)) {
      noteUse(rule.capability, cause);
      continue;
    }
    StringRef anyOf[] = {rule.feature, rule.otherFeature};
    require(cause, ArrayRef(anyOf).drop_back(rule.otherFeature.empty()),
            Twine(rule.width) + "-bit elements in " + memory,
            rule.feature + "-" + rule.vuid);
  }
}

void Declarations::visitLayout(const Instruction &cause, StringRef memory,
                               Id block) {
  if (!module.binary.getDecoration(block, spv::Decoration::Block) &&
      !module.binary.getDecoration(block, spv::Decoration::BufferBlock))
    return;
  StringRef scalar = memory == "a workgroup block"
                         ? "workgroupMemoryExplicitLayoutScalarBlockLayout"
                         : "scalarBlockLayout";
  auto need = [&](ArrayRef<StringRef> anyOf) {
    if (neededFeatures.insert(anyOf.front()).second)
      needs.push_back({&cause, llvm::to_vector_of<std::string, 2>(anyOf),
                       ("the offsets and strides in " + memory).str(),
                       "VUID-VkShaderModuleCreateInfo-pCode-08737"});
  };
  if (!baseLayouts.fits(block))
    return need(scalar);
  if (memory == "a uniform buffer" && !extendedLayouts.fits(block))
    need({"uniformBufferStandardLayout", scalar});
  if (baseLayouts.isRelaxed(block))
    need({"VK_KHR_relaxed_block_layout", scalar});
}

void Declarations::visitMatrixType(const Instruction &type) {
  if (module.constants.is(type[1], spv::Scope::Workgroup))
    require(type, {"cooperativeMatrixWorkgroupScope"},
            "a cooperative matrix of workgroup scope",
            "cooperativeMatrixWorkgroupScope-10164");
  if (module.binary.getMinorVersion() < 6)
    require(type, {"computeFullSubgroups"},
            "cooperative matrices before SPIR-V 1.6, for which the host must "
            "require full subgroups",
            "OpTypeCooperativeMatrixKHR-10770");
}

void Declarations::noteUse(Capability capability, const Instruction &use) {
  auto *found = capabilities.find(llvm::to_underlying(capability));
  if (found != capabilities.end() && !found->second)
    found->second = &use;
}

void Declarations::visitCode(const Instruction &instruction) {
  const Binary &binary = module.binary;
  if (auto capability =
          getTypeCapability(binary.getScalarType(instruction.type)))
    noteUse(*capability, instruction);

  if (instruction.isAtomic()) {
    visitAtomic(instruction);
    visitMemoryScope(instruction, instruction[1]);
  } else if (instruction.isBetween(Opcode::OpControlBarrier,
                                   Opcode::OpMemoryBarrier)) {
    visitMemoryScope(
        instruction,
        instruction[instruction.opcode == Opcode::OpControlBarrier]);
  } else if (instruction.isBetween(Opcode::OpBitFieldInsert,
                                   Opcode::OpBitCount)) {
    unsigned width =
        getWidth(binary.getScalarType(binary.get(instruction[0]).type));
    if (width != 32)
      require(instruction, {"maintenance9"},
              "'" + getName(instruction.opcode) + "' on " + Twine(width) +
                  "-bit integers",
              "None-10824");
  } else if (instruction.opcode == Opcode::OpReadClockKHR) {
    if (module.constants.is(instruction[0], spv::Scope::Subgroup))
      require(instruction, {"shaderSubgroupClock"}, "the subgroup's clock",
              "shaderSubgroupClock-06267");
    else
      require(instruction, {"shaderDeviceClock"}, "the device's clock",
              "shaderDeviceClock-06268");
  } else if (instruction.opcode >= Opcode::OpGroupNonUniformElect &&
             !getSubgroupClass(instruction).empty()) {
    visitSubgroupOperation(instruction);
  }
}

void Declarations::visitAtomic(const Instruction &atomic) {
  const Binary &binary = module.binary;
  const Instruction &type = atomic.opcode == Opcode::OpAtomicStore
                                ? binary.getTypeOf(atomic[3])
                                : binary.get(atomic.type);
  auto storage = binary.getTypeOf(atomic[0]).get<StorageClass>(0);
  size_t memory = storage == StorageClass::Image       ? 2
                  : storage == StorageClass::Workgroup ? 1
                                                       : 0;
  static constexpr struct {
    StringLiteral prefix, place, integerVUID, floatVUID;
  } rules[] = {{"shaderBuffer", "a buffer", "06278", "06284"},
               {"shaderShared", "workgroup memory", "06279", "06285"},
               {"shaderImage", "an image", "06288", "06286"}};
  const auto &rule = rules[memory];

  unsigned width = getWidth(type);
  if (type.opcode == Opcode::OpTypeInt && width == 64)
    require(atomic, {(rule.prefix + "Int64Atomics").str()},
            "64-bit integer atomics on " + rule.place,
            "None-" + rule.integerVUID);
  if (type.opcode != Opcode::OpTypeFloat)
    return;
  StringRef operation = atomic.opcode == Opcode::OpAtomicFAddEXT ? "AtomicAdd"
                        : atomic.opcode > Opcode::OpAtomicXor ? "AtomicMinMax"
                                                              : "Atomics";
  require(atomic, {(rule.prefix + "Float" + Twine(width) + operation).str()},
          "'" + getName(atomic.opcode) + "' of f" + Twine(width) + " on " +
              rule.place,
          "None-" + rule.floatVUID);
}

void Declarations::visitMemoryScope(const Instruction &instruction, Id scope) {
  if (usesVulkanMemoryModel && module.constants.is(scope, spv::Scope::Device))
    require(instruction, {"vulkanMemoryModelDeviceScope"},
            "Device scope in the Vulkan memory model",
            "vulkanMemoryModel-06265");
  if (module.constants.is(scope, spv::Scope::QueueFamily))
    require(instruction, {"vulkanMemoryModel"}, "QueueFamily scope",
            "vulkanMemoryModel-06266");
}

void Declarations::visitSubgroupOperation(const Instruction &operation) {
  const Binary &binary = module.binary;
  std::string name = "'" + getName(operation.opcode) + "'";
  const Instruction &type =
      binary.getScalarType(operation.opcode == Opcode::OpGroupNonUniformAllEqual
                               ? binary.get(operation[1]).type
                               : operation.type);
  std::optional<Capability> capability = getTypeCapability(type);
  if (capability && capability != Capability::Float64)
    require(operation, {"shaderSubgroupExtendedTypes"},
            name + " on " + Twine(getWidth(type)) + "-bit values",
            "None-06275");

  bool isQuad = operation.opcode == Opcode::OpGroupNonUniformQuadBroadcast;
  if ((isQuad || operation.opcode == Opcode::OpGroupNonUniformBroadcast) &&
      !binary.isGlobal(operation[2]))
    require(operation, {"subgroupBroadcastDynamicId"},
            name + " from a lane that is not a constant",
            Twine("subgroupBroadcastDynamicId-") +
                (isQuad ? "06276" : "06277"));

  if (operation.opcode == Opcode::OpGroupNonUniformRotateKHR &&
      operation[3] != 0)
    require(operation, {"shaderSubgroupRotateClustered"},
            name + " with a cluster size",
            "shaderSubgroupRotateClustered-09566");
}

/// Devices differ in whether widths may have different modes, by two properties
/// that device descriptions here do not hold.
static void addMixedFloatControls(const Module &module, const EntryPoint &entry,
                                  ShaderBuilder &builder) {
  auto modes = module.binary.getModes(entry.function->getHeader().result);
  auto check = [&](ExecutionMode a, ExecutionMode b, StringRef property) {
    auto has = [&](ExecutionMode kind) {
      return llvm::any_of(modes, [&](const Instruction *mode) {
        return mode->get<ExecutionMode>(1) == kind;
      });
    };
    if (has(a) && has(b))
      builder.addFault(entry.location, Rule::DeviceFeature, "undecided",
                       "floats of different widths have different modes; "
                       "cannot tell whether the device's " +
                           property + " allows that");
  };
  check(ExecutionMode::DenormPreserve, ExecutionMode::DenormFlushToZero,
        "denormBehaviorIndependence");
  check(ExecutionMode::RoundingModeRTE, ExecutionMode::RoundingModeRTZ,
        "roundingModeIndependence");
}

void Declarations::addTo(const EntryPoint &entry,
                         ShaderBuilder &builder) const {
  auto locate = [&](const Instruction *cause) {
    bool hasPlace = cause && (cause->isVariable() ||
                              module.binary.getParent(*cause) != nullptr);
    return hasPlace ? module.locate(*cause) : entry.location;
  };
  builder.add<SPIRVVersionOp>(entry.location,
                              uint64_t{module.binary.getMajorVersion()},
                              uint64_t{module.binary.getMinorVersion()});
  for (auto [number, use] : capabilities)
    builder.add<CapabilityOp>(
        locate(use), number,
        builder.getOptionalString(getName(static_cast<Capability>(number))));
  for (StringRef extension : extensions)
    builder.add<ExtensionOp>(entry.location, extension);
  for (const Need &need : needs)
    builder.addFeature(locate(need.cause),
                       llvm::to_vector_of<StringRef>(need.anyOf), need.purpose,
                       need.vuid);
  addMixedFloatControls(module, entry, builder);
}

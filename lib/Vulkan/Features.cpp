//===- Features.cpp - The features that types and operations need ---------===//

#include "gpu-validation/Vulkan/Features.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::vulkan;
using llvm::to_underlying;
using spirv::Capability;
using spirv::ExecutionMode;

std::optional<Storage> vulkan::getBlockStorage(uint32_t storageClass,
                                               bool isBlock,
                                               bool isBufferBlock) {
  switch (spirv::StorageClass{storageClass}) {
  case spirv::StorageClass::StorageBuffer:
  case spirv::StorageClass::PhysicalStorageBuffer:
  case spirv::StorageClass::ShaderRecordBufferKHR:
    return Storage::StorageBuffer;
  case spirv::StorageClass::Uniform:
    return isBufferBlock ? Storage::StorageBuffer : Storage::UniformBuffer;
  case spirv::StorageClass::PushConstant:
    return Storage::PushConstants;
  case spirv::StorageClass::Workgroup:
    return isBlock ? std::optional(Storage::Workgroup) : std::nullopt;
  default:
    return std::nullopt;
  }
}

StringRef vulkan::describeBlock(Storage storage) {
  static constexpr StringLiteral names[] = {
      "a storage buffer", "a uniform buffer", "push constants",
      "a workgroup block", "an image"};
  return names[to_underlying(storage)];
}

std::optional<uint32_t> vulkan::getArithmeticCapability(NumberType type) {
  switch (type.bits) {
  case 8:
    return to_underlying(Capability::Int8);
  case 16:
    return to_underlying(type.isFloat ? Capability::Float16
                                      : Capability::Int16);
  case 64:
    return to_underlying(type.isFloat ? Capability::Float64
                                      : Capability::Int64);
  default:
    return std::nullopt;
  }
}

namespace {
/// The rule for elements of one width in one kind of block.
struct StorageRule {
  Storage storage;
  unsigned bits;
  Capability capability;
  Feature feature;
  StringLiteral vuid;
};
} // namespace

static const StorageRule *findStorageRule(Storage storage, unsigned bits) {
  static constexpr StorageRule rules[] = {
      {Storage::StorageBuffer, 8, Capability::StorageBuffer8BitAccess,
       Feature::storageBuffer8BitAccess,
       "VUID-RuntimeSpirv-storageBuffer8BitAccess-06328"},
      {Storage::UniformBuffer, 8, Capability::UniformAndStorageBuffer8BitAccess,
       Feature::uniformAndStorageBuffer8BitAccess,
       "VUID-RuntimeSpirv-uniformAndStorageBuffer8BitAccess-06329"},
      {Storage::PushConstants, 8, Capability::StoragePushConstant8,
       Feature::storagePushConstant8,
       "VUID-RuntimeSpirv-storagePushConstant8-06330"},
      {Storage::Workgroup, 8,
       Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
       Feature::workgroupMemoryExplicitLayout8BitAccess,
       "VUID-RuntimeSpirv-workgroupMemoryExplicitLayout8BitAccess-10756"},
      {Storage::StorageBuffer, 16, Capability::StorageBuffer16BitAccess,
       Feature::storageBuffer16BitAccess,
       "VUID-RuntimeSpirv-storageBuffer16BitAccess-11161"},
      {Storage::UniformBuffer, 16, Capability::StorageUniform16,
       Feature::uniformAndStorageBuffer16BitAccess,
       "VUID-RuntimeSpirv-uniformAndStorageBuffer16BitAccess-06332"},
      {Storage::PushConstants, 16, Capability::StoragePushConstant16,
       Feature::storagePushConstant16,
       "VUID-RuntimeSpirv-storagePushConstant16-06333"},
      {Storage::Workgroup, 16,
       Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
       Feature::workgroupMemoryExplicitLayout16BitAccess,
       "VUID-RuntimeSpirv-workgroupMemoryExplicitLayout16BitAccess-10757"}};
  for (const StorageRule &rule : rules)
    if (rule.storage == storage && rule.bits == bits)
      return &rule;
  return nullptr;
}

std::optional<uint32_t> vulkan::getStorageCapability(Storage storage,
                                                     unsigned bits) {
  const StorageRule *rule = findStorageRule(storage, bits);
  return rule ? std::optional(to_underlying(rule->capability)) : std::nullopt;
}

FeatureRequirement vulkan::forNarrowStorage(Storage storage, unsigned bits,
                                            bool declaresCapability) {
  const StorageRule *rule = findStorageRule(storage, bits);
  if (!rule)
    return {};
  FeatureRequirement requirement{
      {rule->feature},
      (Twine(bits) + "-bit elements in " + describeBlock(storage)).str(),
      rule->vuid};
  if (bits == 16 && !declaresCapability && storage != Storage::Workgroup)
    requirement.anyOf.push_back(findStorageRule(storage, 8)->feature);
  return requirement;
}

namespace {
/// The rules for atomics on one kind of memory.
struct AtomicRule {
  StringLiteral featurePrefix, place, integerVUID, floatVUID;
};
} // namespace

static AtomicRule getAtomicRule(Storage storage) {
  if (storage == Storage::Workgroup)
    return {"shaderShared", "workgroup memory", "VUID-RuntimeSpirv-None-06279",
            "VUID-RuntimeSpirv-None-06285"};
  if (storage == Storage::Image)
    return {"shaderImage", "an image", "VUID-RuntimeSpirv-None-06288",
            "VUID-RuntimeSpirv-None-06286"};
  return {"shaderBuffer", "a buffer", "VUID-RuntimeSpirv-None-06278",
          "VUID-RuntimeSpirv-None-06284"};
}

FeatureRequirement vulkan::forAtomic(Storage storage, NumberType type,
                                     AtomicKind kind, const Twine &operation) {
  static constexpr StringLiteral suffixes[] = {"Atomics", "AtomicAdd",
                                               "AtomicMinMax"};
  AtomicRule rule = getAtomicRule(storage);
  // Atomics on 32-bit integers are core, and so have no such feature.
  std::optional<Feature> feature =
      parseFeature((rule.featurePrefix + (type.isFloat ? "Float" : "Int") +
                    Twine(type.bits) + suffixes[to_underlying(kind)])
                       .str());
  if (!feature)
    return {};
  if (!type.isFloat)
    return {{*feature},
            ("64-bit integer atomics on " + rule.place).str(),
            rule.integerVUID};
  return {{*feature},
          (operation + " of f" + Twine(type.bits) + " on " + rule.place).str(),
          rule.floatVUID};
}

FeatureRequirement vulkan::forSubgroupType(NumberType type,
                                           const Twine &operation) {
  if (type.bits != 8 && type.bits != 16 && (type.bits != 64 || type.isFloat))
    return {};
  return {{Feature::shaderSubgroupExtendedTypes},
          (operation + " on " + Twine(type.bits) + "-bit values").str(),
          "VUID-RuntimeSpirv-None-06275"};
}

FeatureRequirement vulkan::forDynamicBroadcast(const Twine &operation,
                                               bool isQuad) {
  return {{Feature::subgroupBroadcastDynamicId},
          (operation + " from a lane that is not a constant").str(),
          isQuad ? "VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06276"
                 : "VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06277"};
}

FeatureRequirement vulkan::forClusteredRotation(const Twine &operation) {
  return {{Feature::shaderSubgroupRotateClustered},
          (operation + " with a cluster size").str(),
          "VUID-RuntimeSpirv-shaderSubgroupRotateClustered-09566"};
}

FeatureRequirement vulkan::forQuadOperation(Stage stage,
                                            const Twine &operation) {
  if (stage == Stage::Compute || stage == Stage::Fragment)
    return {};
  return {{Feature::subgroupQuadOperationsInAllStages},
          (operation + " in the " + getName(stage) + " stage").str(),
          "VUID-RuntimeSpirv-None-06342"};
}

FeatureRequirement vulkan::forBitFieldOperation(unsigned bits,
                                                const Twine &operation) {
  if (bits == 32)
    return {};
  return {{Feature::maintenance9},
          (operation + " on " + Twine(bits) + "-bit integers").str(),
          "VUID-RuntimeSpirv-None-10824"};
}

FeatureRequirement vulkan::forClock(bool isOfSubgroup) {
  if (isOfSubgroup)
    return {{Feature::shaderSubgroupClock},
            "the subgroup's clock",
            "VUID-RuntimeSpirv-shaderSubgroupClock-06267"};
  return {{Feature::shaderDeviceClock},
          "the device's clock",
          "VUID-RuntimeSpirv-shaderDeviceClock-06268"};
}

FeatureRequirement vulkan::forMemoryScope(uint32_t scope,
                                          bool usesVulkanMemoryModel) {
  if (usesVulkanMemoryModel && scope == to_underlying(spirv::Scope::Device))
    return {{Feature::vulkanMemoryModelDeviceScope},
            "Device scope in the Vulkan memory model",
            "VUID-RuntimeSpirv-vulkanMemoryModel-06265"};
  if (scope == to_underlying(spirv::Scope::QueueFamily))
    return {{Feature::vulkanMemoryModel},
            "QueueFamily scope",
            "VUID-RuntimeSpirv-vulkanMemoryModel-06266"};
  return {};
}

namespace {
struct ModeRule {
  ExecutionMode mode;
  /// The width of the floats that a float control is for, and otherwise zero.
  uint32_t bits;
  Feature feature;
  StringLiteral vuid;
};
} // namespace

#define FLOAT_CONTROL(mode, bits, number)                                      \
  {ExecutionMode::mode, bits, Feature::shader##mode##Float##bits,              \
   "VUID-RuntimeSpirv-shader" #mode "Float" #bits "-" #number}
static constexpr ModeRule modeRules[] = {
    {ExecutionMode::LocalSizeId, 0, Feature::maintenance4,
     "VUID-RuntimeSpirv-LocalSizeId-06434"},
    {ExecutionMode::SubgroupUniformControlFlowKHR, 0,
     Feature::shaderSubgroupUniformControlFlow,
     "VUID-RuntimeSpirv-SubgroupUniformControlFlowKHR-06379"},
    FLOAT_CONTROL(SignedZeroInfNanPreserve, 16, 06293),
    FLOAT_CONTROL(SignedZeroInfNanPreserve, 32, 06294),
    FLOAT_CONTROL(SignedZeroInfNanPreserve, 64, 06295),
    FLOAT_CONTROL(DenormPreserve, 16, 06296),
    FLOAT_CONTROL(DenormPreserve, 32, 06297),
    FLOAT_CONTROL(DenormPreserve, 64, 06298),
    FLOAT_CONTROL(DenormFlushToZero, 16, 06299),
    FLOAT_CONTROL(DenormFlushToZero, 32, 06300),
    FLOAT_CONTROL(DenormFlushToZero, 64, 06301),
    FLOAT_CONTROL(RoundingModeRTE, 16, 06302),
    FLOAT_CONTROL(RoundingModeRTE, 32, 06303),
    FLOAT_CONTROL(RoundingModeRTE, 64, 06304),
    FLOAT_CONTROL(RoundingModeRTZ, 16, 06305),
    FLOAT_CONTROL(RoundingModeRTZ, 32, 06306),
    FLOAT_CONTROL(RoundingModeRTZ, 64, 06307)};
#undef FLOAT_CONTROL

FeatureRequirement vulkan::forExecutionMode(uint32_t mode, uint32_t operand) {
  for (const ModeRule &rule : modeRules)
    if (to_underlying(rule.mode) == mode &&
        (rule.bits == 0 || rule.bits == operand))
      return {{rule.feature},
              ("the " + stringifyExecutionMode(rule.mode) + " execution mode")
                  .str(),
              rule.vuid};
  return {};
}

FeatureRequirement vulkan::forWorkgroupInitializer() {
  return {{Feature::shaderZeroInitializeWorkgroupMemory},
          "a workgroup variable with an initializer",
          "VUID-RuntimeSpirv-shaderZeroInitializeWorkgroupMemory-06372"};
}

FeatureRequirement vulkan::forResourceWrite(Stage stage) {
  auto getPurpose = [&] {
    return ("a write to a buffer or an image in the " + getName(stage) +
            " stage")
        .str();
  };
  switch (stage) {
  case Stage::Fragment:
    return {{Feature::fragmentStoresAndAtomics},
            getPurpose(),
            "VUID-RuntimeSpirv-NonWritable-06340"};
  case Stage::Vertex:
  case Stage::TessellationControl:
  case Stage::TessellationEvaluation:
  case Stage::Geometry:
    return {{Feature::vertexPipelineStoresAndAtomics},
            getPurpose(),
            "VUID-RuntimeSpirv-NonWritable-06341"};
  default:
    return {};
  }
}

FeatureRequirement vulkan::forDynamicIndex(DescriptorArray array) {
#define INDEXING(kind, number)                                                 \
  {                                                                            \
    Feature::shader##kind##ArrayDynamicIndexing,                               \
        Feature::shader##kind##ArrayNonUniformIndexing,                        \
        "VUID-StandaloneSpirv-" #kind "ArrayDynamicIndexing-" #number          \
  }
  static constexpr struct {
    Feature dynamic, nonUniform;
    StringLiteral vuid;
  } rules[] = {INDEXING(UniformBuffer, 10127), INDEXING(SampledImage, 10128),
               INDEXING(StorageBuffer, 10129), INDEXING(StorageImage, 10130)};
#undef INDEXING
  const auto &rule = rules[to_underlying(array)];
  return {{rule.dynamic, rule.nonUniform},
          "an index into an array of descriptors that is not a constant",
          rule.vuid};
}

FeatureRequirement vulkan::forVariableTexelOffset(const Twine &operation) {
  return {{Feature::maintenance8},
          (operation + " with an Offset operand").str(),
          "VUID-RuntimeSpirv-Offset-10213"};
}

FeatureRequirement vulkan::forUnsizedUniformArray() {
  return {{Feature::shaderUniformBufferUnsizedArray},
          "an array of no fixed length in a uniform buffer",
          "VUID-RuntimeSpirv-shaderUniformBufferUnsizedArray-11806"};
}

FeatureRequirement vulkan::forWorkgroupMatrix() {
  return {{Feature::cooperativeMatrixWorkgroupScope},
          "a cooperative matrix of workgroup scope",
          "VUID-RuntimeSpirv-cooperativeMatrixWorkgroupScope-10164"};
}

FeatureRequirement vulkan::forMatrixIn(Version version) {
  if (!(version < Version{1, 6}))
    return {};
  return {{Feature::computeFullSubgroups},
          "cooperative matrices before SPIR-V 1.6, for which the host must "
          "require full subgroups",
          "VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10770"};
}

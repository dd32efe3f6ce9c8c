//===- Interface.cpp - An entry point's size and resources ----------------===//

#include "Facts.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;
using spv::Decoration;
using spv::StorageClass;

static StringRef getImageKind(const Instruction &image, bool isCombined) {
  auto dimension = image.get<spv::Dim>(1);
  // "Sampled" is 2 for an image that is used without a sampler.
  bool isStorage = image[5] == 2;
  if (dimension == spv::Dim::SubpassData)
    return "input_attachment";
  if (dimension == spv::Dim::Buffer)
    return isStorage ? "storage_texel_buffer" : "uniform_texel_buffer";
  if (isCombined)
    return "combined_image_sampler";
  return isStorage ? "storage_image" : "sampled_image";
}

/// Follows the table "Shader Resource and Storage Class Correspondence" of the
/// Vulkan specification.
StringRef import::getDescriptorKind(const Binary &binary, StorageClass storage,
                                    Id element) {
  if (storage == StorageClass::StorageBuffer ||
      binary.getDecoration(element, Decoration::BufferBlock))
    return "storage_buffer";
  if (storage == StorageClass::Uniform)
    return "uniform_buffer";
  const Instruction &type = binary.get(element);
  switch (type.opcode) {
  case Opcode::OpTypeSampler:
    return "sampler";
  case Opcode::OpTypeImage:
    return getImageKind(type, /*isCombined=*/false);
  case Opcode::OpTypeSampledImage:
    return getImageKind(binary.get(type[0]), /*isCombined=*/true);
  case Opcode::OpTypeAccelerationStructureKHR:
    return "acceleration_structure";
  default:
    return "";
  }
}

namespace {
class InterfaceWriter {
public:
  InterfaceWriter(const Module &module, ShaderBuilder &builder)
      : module(module), binary(module.binary), builder(builder) {}

  void write(const EntryPoint &entry);

private:
  void addSize(const EntryPoint &entry);
  void addVariable(const Instruction &variable);
  void addWorkgroupVariable(const Instruction &variable);
  void addResource(const Instruction &variable);
  void addBuiltIn(const Instruction &variable);

  const Module &module;
  const Binary &binary;
  ShaderBuilder &builder;
  /// By set, binding and kind.
  std::map<std::tuple<uint32_t, uint32_t, StringRef>, Resource> resources;
};
} // namespace

void InterfaceWriter::write(const EntryPoint &entry) {
  addSize(entry);
  for (const Instruction *variable : entry.variables)
    addVariable(*variable);
  // Vulkan takes a variable that is listed to be used.
  for (const Instruction *variable : entry.interface)
    if (variable->get<StorageClass>(0) == StorageClass::Workgroup &&
        !llvm::binary_search(entry.variables, variable))
      addWorkgroupVariable(*variable);
  for (const Resource &resource : llvm::make_second_range(resources))
    builder.addBinding(resource);

  const auto *shared = llvm::find_if(entry.variables, [](auto *variable) {
    return variable->template get<StorageClass>(0) == StorageClass::Workgroup;
  });
  if (shared != entry.variables.end() && !entry.hasWorkgroups())
    builder.addStageUse(module.locate(**shared),
                        vulkan::restrictWorkgroupMemory());
}

void InterfaceWriter::addSize(const EntryPoint &entry) {
  if (!entry.sizeOrigin.empty())
    builder.addWorkgroupSize(entry.location, entry.size, entry.sizeOrigin);
  else if (entry.hasWorkgroups())
    builder.addFault(entry.location, Rule::EntrySignature, "certain",
                     "entry point '" + entry.name +
                         "' has no workgroup size; give it LocalSize, "
                         "LocalSizeId or the WorkgroupSize builtin",
                     "VUID-StandaloneSpirv-None-10685");
}

void InterfaceWriter::addVariable(const Instruction &variable) {
  switch (variable.get<StorageClass>(0)) {
  case StorageClass::Workgroup:
    return addWorkgroupVariable(variable);
  case StorageClass::PushConstant:
    return builder.addPushConstants(
        module.locate(variable),
        module.types.get(binary.getPointee(variable)).explicitBytes);
  case StorageClass::StorageBuffer:
  case StorageClass::Uniform:
  case StorageClass::UniformConstant:
    return addResource(variable);
  default:
    return addBuiltIn(variable);
  }
}

void InterfaceWriter::addBuiltIn(const Instruction &variable) {
  std::optional<uint32_t> number =
      binary.getDecoration(variable.result, Decoration::BuiltIn);
  if (!number)
    return;
  StringRef name = getName(spv::BuiltIn{*number});
  // The extension's capability then stands for what the builtin needs.
  if (module.declaresSubgroupBallotKHR && name.starts_with("Subgroup") &&
      name != "SubgroupId")
    return;
  builder.add<BuiltInOp>(module.locate(variable), uint64_t{*number},
                         builder.getOptionalString(name));
}

void InterfaceWriter::addWorkgroupVariable(const Instruction &variable) {
  Id type = binary.getPointee(variable);
  // An untyped variable need not have a type, and then only names the memory.
  if (type == 0)
    return;
  const TypeFacts &facts = module.types.get(type);
  bool isBlock = binary.getDecoration(type, Decoration::Block).has_value();
  vulkan::MemoryLayout layout = facts.layout;
  if (isBlock)
    layout.packedBytes = layout.bytes = facts.explicitBytes;
  builder.addWorkgroupVariable(module.locate(variable),
                               module.getVariableName(variable), layout,
                               isBlock);
}

void InterfaceWriter::addResource(const Instruction &variable) {
  std::optional<uint32_t> binding =
      binary.getDecoration(variable.result, Decoration::Binding);
  if (!binding)
    return;
  const TypeFacts &facts = module.types.get(binary.getPointee(variable));
  Resource resource{
      module.locate(variable),
      module.getVariableName(variable),
      getDescriptorKind(binary, variable.get<StorageClass>(0), facts.element),
      binary.getDecoration(variable.result, Decoration::DescriptorSet)
          .value_or(0),
      *binding,
      facts.elementCount};
  if (resource.kind.empty()) {
    builder.addFault(resource.location, Rule::DeviceFeature, "undecided",
                     "cannot tell what kind of descriptor binding " +
                         Twine(*binding) + " of set " + Twine(resource.set) +
                         " is");
    return;
  }
  if (facts.element &&
      variable.get<StorageClass>(0) != StorageClass::UniformConstant)
    resource.bytes = module.types.get(facts.element).explicitBytes;

  // Several variables may be views of one descriptor.
  auto [place, isNew] = resources.try_emplace(
      {resource.set, resource.binding, resource.kind}, resource);
  place->second.count = Quantity::larger(place->second.count, resource.count);
  place->second.bytes = Quantity::larger(place->second.bytes, resource.bytes);
}

void import::addInterface(const Module &module, const EntryPoint &entry,
                          ShaderBuilder &builder) {
  InterfaceWriter(module, builder).write(entry);
}

//===- Interface.cpp - An entry point's variables and resources -----------===//

#include "Facts.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Decoration;
using spv::StorageClass;

static Binding::Kind getImageKind(const Instruction &image, bool isCombined) {
  auto dimension = image.get<spv::Dim>(1);
  // "Sampled" is 2 for an image that is used without a sampler.
  bool isStorage = image[5] == 2;
  if (dimension == spv::Dim::SubpassData)
    return Binding::Kind::InputAttachment;
  if (dimension == spv::Dim::Buffer)
    return isStorage ? Binding::Kind::StorageTexelBuffer
                     : Binding::Kind::UniformTexelBuffer;
  if (isCombined)
    return Binding::Kind::CombinedImageSampler;
  return isStorage ? Binding::Kind::StorageImage : Binding::Kind::SampledImage;
}

/// Follows the table "Shader Resource and Storage Class Correspondence" of the
/// Vulkan specification.
std::optional<Binding::Kind>
spirv_reader::getDescriptorKind(const Binary &binary, StorageClass storage,
                                Id element) {
  if (storage == StorageClass::StorageBuffer ||
      binary.getDecoration(element, Decoration::BufferBlock))
    return Binding::Kind::StorageBuffer;
  if (storage == StorageClass::Uniform)
    return Binding::Kind::UniformBuffer;
  const Instruction &type = binary.get(element);
  switch (type.opcode) {
  case Opcode::OpTypeSampler:
    return Binding::Kind::Sampler;
  case Opcode::OpTypeImage:
    return getImageKind(type, /*isCombined=*/false);
  case Opcode::OpTypeSampledImage:
    return getImageKind(binary.get(type[0]), /*isCombined=*/true);
  case Opcode::OpTypeAccelerationStructureKHR:
    return Binding::Kind::AccelerationStructure;
  default:
    return std::nullopt;
  }
}

namespace {
class InterfaceWriter {
public:
  InterfaceWriter(const Module &module, const EntryPoint &entry, Kernel &kernel)
      : module(module), binary(module.binary), entry(entry), kernel(kernel) {}

  void write();

private:
  Location locateUse(const Instruction &variable) const {
    LocationAttr use = entry.uses.lookup(&variable);
    return use ? Location(use) : module.locate(variable);
  }
  void addVariable(const Instruction &variable);
  void addWorkgroupVariable(const Instruction &variable);
  void addResource(const Instruction &variable);
  void addBuiltIn(const Instruction &variable);

  const Module &module;
  const Binary &binary;
  const EntryPoint &entry;
  Kernel &kernel;
  /// By set, binding and the name of the kind.
  std::map<std::tuple<uint32_t, uint32_t, StringRef>, Binding> resources;
};
} // namespace

void InterfaceWriter::write() {
  for (const Instruction *variable : entry.variables)
    addVariable(*variable);
  // Vulkan takes a variable that is listed to be used.
  for (const Instruction *variable : entry.interface)
    if (variable->get<StorageClass>(0) == StorageClass::Workgroup &&
        !llvm::binary_search(entry.variables, variable))
      addWorkgroupVariable(*variable);
  for (const Binding &resource : llvm::make_second_range(resources))
    kernel.needs.bindings.push_back(resource);

  const auto *shared = llvm::find_if(entry.variables, [](auto *variable) {
    return variable->template get<StorageClass>(0) == StorageClass::Workgroup;
  });
  if (shared != entry.variables.end() && !entry.hasWorkgroups())
    kernel.needs.require(vulkan::restrictWorkgroupMemory(),
                         locateUse(**shared));
}

void InterfaceWriter::addVariable(const Instruction &variable) {
  switch (variable.get<StorageClass>(0)) {
  case StorageClass::Workgroup:
    return addWorkgroupVariable(variable);
  case StorageClass::PushConstant:
    return kernel.needs.pushConstants.push_back(
        {module.locate(variable),
         module.types.get(binary.getPointee(variable)).explicitBytes});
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
  kernel.declarations.push_back({SPIRVDeclaration::Kind::BuiltIn,
                                 locateUse(variable), name.str(), *number});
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
  kernel.needs.workgroupVariables.push_back(
      {module.locate(variable), module.getVariableName(variable).str(),
       layout.packedBytes, layout.bytes, layout.alignment, isBlock});
}

void InterfaceWriter::addResource(const Instruction &variable) {
  std::optional<uint32_t> binding =
      binary.getDecoration(variable.result, Decoration::Binding);
  if (!binding)
    return;
  const TypeFacts &facts = module.types.get(binary.getPointee(variable));
  Location location = module.locate(variable);
  uint32_t set =
      binary.getDecoration(variable.result, Decoration::DescriptorSet)
          .value_or(0);
  std::optional<Binding::Kind> kind =
      getDescriptorKind(binary, variable.get<StorageClass>(0), facts.element);
  if (!kind) {
    kernel.needs.faults.push_back(
        makeFinding(Rule::DeviceFeature, location,
                    "cannot tell what kind of descriptor binding " +
                        Twine(*binding) + " of set " + Twine(set) + " is",
                    Certainty::Possible));
    return;
  }
  Binding resource{*kind,
                   location,
                   set,
                   *binding,
                   module.getVariableName(variable).str(),
                   facts.elementCount};
  if (facts.element &&
      variable.get<StorageClass>(0) != StorageClass::UniformConstant)
    resource.bytes = module.types.get(facts.element).explicitBytes;

  // Several variables may be views of one descriptor.
  auto [place, isNew] =
      resources.try_emplace({set, *binding, getName(*kind)}, resource);
  place->second.count = Quantity::larger(place->second.count, resource.count);
  place->second.bytes = Quantity::larger(place->second.bytes, resource.bytes);
}

void spirv_reader::addInterface(const Module &module, const EntryPoint &entry,
                                Kernel &kernel) {
  InterfaceWriter(module, entry, kernel).write();
}

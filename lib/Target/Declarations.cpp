//===- Declarations.cpp - What a binary declares --------------------------===//
//
// Upstream's deduction misses builtins, 64-bit atomics, the memory model and
// the extensions of capabilities, adds capabilities that nothing uses, and
// lowers the version after the entry points have been written for a higher one.
//
//===----------------------------------------------------------------------===//

#include "Declarations.h"
#include "Manifest.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Vulkan/Capabilities.h"
#include "llvm/ADT/SetVector.h"

#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::Capability;
using spirv::Extension;
using SPIRVVersion = spirv::Version;

/// Whether `version` has absorbed `extension`.
static bool isCore(Extension extension, SPIRVVersion version) {
  switch (extension) {
  case Extension::SPV_KHR_16bit_storage:
  case Extension::SPV_KHR_storage_buffer_storage_class:
  case Extension::SPV_KHR_variable_pointers:
    return version >= SPIRVVersion::V_1_3;
  case Extension::SPV_KHR_float_controls:
    return version >= SPIRVVersion::V_1_4;
  case Extension::SPV_KHR_8bit_storage:
  case Extension::SPV_KHR_physical_storage_buffer:
  case Extension::SPV_KHR_vulkan_memory_model:
    return version >= SPIRVVersion::V_1_5;
  case Extension::SPV_KHR_integer_dot_product:
    return version >= SPIRVVersion::V_1_6;
  default:
    return false;
  }
}

namespace {
class DeclarationSet {
public:
  void addOp(Operation *op);
  void addJob(const CompileJob &job);
  /// With what `module` has declared already.
  spirv::VerCapExtAttr getTriple(spirv::ModuleOp module);

private:
  void add(Capability capability);
  void addAnyOf(ArrayRef<Capability> choices);
  void add(SPIRVVersion least) { version = std::max(version, least); }
  void addType(Type type);
  void addInstruction(Operation *op);

  SPIRVVersion version = SPIRVVersion::V_1_0;
  std::set<Capability> capabilities{Capability::Shader};
  std::set<Extension> extensions;
  DenseSet<Type> types;
};
} // namespace

void DeclarationSet::add(Capability capability) {
  if (capability == Capability::Matrix ||
      !capabilities.insert(capability).second)
    return;
  if (capability == Capability::PhysicalStorageBufferAddresses)
    extensions.insert(Extension::SPV_KHR_physical_storage_buffer);
  else if (auto needed = spirv::getExtensions(capability))
    extensions.insert(needed->front());
  else if (std::optional<SPIRVVersion> least = spirv::getMinVersion(capability))
    add(*least);
  if (llvm::is_contained(spirv::getDirectImpliedCapabilities(capability),
                         Capability::GroupNonUniform))
    add(Capability::GroupNonUniform);
}

void DeclarationSet::addAnyOf(ArrayRef<Capability> choices) {
  if (llvm::any_of(choices,
                   [&](Capability c) { return capabilities.count(c); }))
    return;
  const Capability *allowed = llvm::find_if(choices, [](Capability choice) {
    std::optional<Enablers> enablers =
        lookupCapability(llvm::to_underlying(choice));
    return enablers && !enablers->forbidden;
  });
  add(allowed == choices.end() ? choices.front() : *allowed);
}

void DeclarationSet::addType(Type type) {
  auto lowered = dyn_cast<spirv::SPIRVType>(type);
  if (!lowered || !types.insert(type).second)
    return;
  SmallVector<ArrayRef<Capability>> needed;
  lowered.getCapabilities(needed);
  for (ArrayRef<Capability> choices : needed)
    addAnyOf(choices);
  if (auto pointer = dyn_cast<spirv::PointerType>(type);
      pointer &&
      pointer.getStorageClass() == spirv::StorageClass::StorageBuffer)
    extensions.insert(Extension::SPV_KHR_storage_buffer_storage_class);
}

void DeclarationSet::addInstruction(Operation *op) {
  StringRef name = op->getName().stripDialect();
  if (name.starts_with("Atomic") &&
      getScalarBits(op->getResultTypes()[0]) == 64)
    add(Capability::Int64Atomics);
  // The dialect offers choices that the width or the group operation settles.
  if (isa<spirv::EXTAtomicFAddOp>(op)) {
    unsigned width = getScalarBits(op->getResult(0).getType());
    return add(width == 16   ? Capability::AtomicFloat16AddEXT
               : width == 32 ? Capability::AtomicFloat32AddEXT
                             : Capability::AtomicFloat64AddEXT);
  }
  if (isa<spirv::GroupNonUniformBallotBitCountOp>(op))
    return add(Capability::GroupNonUniformBallot);
  if (name.starts_with("GroupNonUniform"))
    if (auto kind =
            op->getAttrOfType<spirv::GroupOperationAttr>("group_operation");
        kind && kind.getValue() <= spirv::GroupOperation::ClusteredReduce)
      return add(kind.getValue() == spirv::GroupOperation::ClusteredReduce
                     ? Capability::GroupNonUniformClustered
                     : Capability::GroupNonUniformArithmetic);

  if (auto query = dyn_cast<spirv::QueryCapabilityInterface>(op))
    for (ArrayRef<Capability> choices : query.getCapabilities())
      addAnyOf(choices);
  if (auto query = dyn_cast<spirv::QueryMinVersionInterface>(op))
    add(query.getMinVersion().value_or(SPIRVVersion::V_1_0));
}

void DeclarationSet::addOp(Operation *op) {
  addInstruction(op);
  if (auto variable = dyn_cast<spirv::GlobalVariableOp>(op)) {
    addType(variable.getType());
    if (auto builtIn =
            spirv::symbolizeBuiltIn(variable.getBuiltIn().value_or("")))
      if (auto choices = spirv::getCapabilities(*builtIn))
        addAnyOf(*choices);
  }
  // A storage capability is enough to load, store and convert narrow values.
  bool onlyMoves = isa<spirv::FConvertOp, spirv::LoadOp, spirv::SConvertOp,
                       spirv::StoreOp, spirv::UConvertOp>(op);
  for (Type type : llvm::concat<Type>(TypeRange(op->getResults()),
                                      TypeRange(op->getOperands())))
    if (!onlyMoves || getScalarBits(type) > 16)
      addType(type);
}

/// The checks know what no single op shows: that a conversion has no storage
/// capability to lean on, that a lane may not be constant, and the like.
void DeclarationSet::addJob(const CompileJob &job) {
  static constexpr std::pair<Feature, Capability> declared[] = {
      {Feature::shaderFloat16, Capability::Float16},
      {Feature::shaderBFloat16Type, Capability::BFloat16TypeKHR},
      {Feature::shaderFloat64, Capability::Float64},
      {Feature::shaderInt8, Capability::Int8},
      {Feature::shaderInt16, Capability::Int16},
      {Feature::shaderInt64, Capability::Int64},
      {Feature::variablePointers, Capability::VariablePointers},
      {Feature::variablePointersStorageBuffer,
       Capability::VariablePointersStorageBuffer},
      {Feature::vulkanMemoryModelDeviceScope,
       Capability::VulkanMemoryModelDeviceScope}};
  SmallVector<Feature> features = getFeatures(job);
  for (auto [feature, capability] : declared)
    if (llvm::is_contained(features, feature))
      add(capability);
  for (const VersionNeed &need : job.kernel->needs.versions)
    add(spirv::symbolizeVersion(need.version.minorNumber).value_or(version));
}

spirv::VerCapExtAttr DeclarationSet::getTriple(spirv::ModuleOp module) {
  std::optional<spirv::VerCapExtAttr> declared = module.getVceTriple();
  if (declared)
    add(declared->getVersion());
  // The one includes the other.
  if (extensions.count(Extension::SPV_KHR_variable_pointers))
    extensions.erase(Extension::SPV_KHR_storage_buffer_storage_class);
  llvm::SmallSetVector<Extension, 4> listed;
  for (Extension extension : extensions)
    if (!isCore(extension, version))
      listed.insert(extension);
  if (declared) {
    listed.insert_range(declared->getExtensions());
    for (Capability capability : declared->getCapabilities())
      capabilities.insert(capability);
  }
  return spirv::VerCapExtAttr::get(version, llvm::to_vector(capabilities),
                                   listed.getArrayRef(), module.getContext());
}

/// Before SPIR-V 1.4 an entry point lists its inputs and outputs, and from then
/// on every variable that it uses.
static void listVariables(spirv::EntryPointOp entry, const SymbolTable &symbols,
                          SPIRVVersion version) {
  SetVector<Attribute> listed;
  listed.insert_range(entry.getInterface());
  SetVector<Operation *> functions;
  functions.insert(symbols.lookup(entry.getFn()));
  for (size_t next = 0; next < functions.size() && functions[next]; ++next)
    functions[next]->walk([&](Operation *op) {
      if (auto call = dyn_cast<spirv::FunctionCallOp>(op))
        functions.insert(symbols.lookup(call.getCalleeAttr().getAttr()));
      else if (auto address = dyn_cast<spirv::AddressOfOp>(op))
        listed.insert(address.getVariableAttr());
    });
  if (version < SPIRVVersion::V_1_4)
    listed.remove_if([&](Attribute name) {
      auto variable = symbols.lookup<spirv::GlobalVariableOp>(
          cast<FlatSymbolRefAttr>(name).getAttr());
      return variable &&
             variable.storageClass() != spirv::StorageClass::Input &&
             variable.storageClass() != spirv::StorageClass::Output;
    });
  entry.setInterfaceAttr(
      ArrayAttr::get(entry.getContext(), listed.getArrayRef()));
}

void gpu_validation::completeDeclarations(spirv::ModuleOp module,
                                          ArrayRef<CompileJob> jobs) {
  DeclarationSet requirements;
  for (const CompileJob &job : jobs)
    requirements.addJob(job);
  module->walk([&](Operation *op) { requirements.addOp(op); });
  spirv::VerCapExtAttr triple = requirements.getTriple(module);
  module.setVceTripleAttr(triple);

  SymbolTable symbols(module);
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    listVariables(entry, symbols, triple.getVersion());
}

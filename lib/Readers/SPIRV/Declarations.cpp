//===- Declarations.cpp - What a binary as a whole needs ------------------===//

#include "Facts.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Capability;

Declarations::Declarations(const Module &module) : module(module) {
  const Binary &binary = module.binary;
  llvm::SetVector<StringRef> extensionSet;
  for (const Instruction &global : binary.getGlobals()) {
    if (global.opcode == Opcode::OpCapability) {
      capabilities.insert({global[0], nullptr});
    } else if (global.opcode == Opcode::OpExtension) {
      extensionSet.insert(abbreviate(global.getString(0)));
    } else {
      visitGlobal(global);
    }
  }
  llvm::append_range(extensions, extensionSet);
  for (const Function &function : binary.getFunctions()) {
    for (const Instruction &instruction : function.body) {
      if (auto capability = vulkan::getArithmeticCapability(
              getNumberType(binary, instruction.type)))
        noteUse(*capability, instruction);
      for (auto &requirement : requirements.ofCode(instruction))
        require(instruction, std::move(requirement));
    }
  }
}

void Declarations::require(const Instruction &cause,
                           vulkan::FeatureRequirement requirement) {
  if (!requirement.anyOf.empty() && llvm::none_of(needs, [&](const auto &need) {
        return need.first.anyOf.front() == requirement.anyOf.front();
      }))
    needs.emplace_back(std::move(requirement), &cause);
}

void Declarations::visitGlobal(const Instruction &global) {
  for (auto &requirement : requirements.ofGlobal(global))
    require(global, std::move(requirement));
  if (std::optional<BlockUse> block = requirements.getBlock(global))
    visitBlock(global, *block);
  if (global.opcode == newer::typeCooperativeMatrix)
    require(global, vulkan::forMatrixIn({module.binary.getMajorVersion(),
                                         module.binary.getMinorVersion()}));
}

void Declarations::visitBlock(const Instruction &cause, BlockUse use) {
  vulkan::Storage storage = use.storage;
  const TypeFacts &facts = module.types.get(use.type);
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

void Declarations::noteUse(uint32_t capability, const Instruction &use) {
  auto *found = capabilities.find(capability);
  if (found != capabilities.end() && !found->second)
    found->second = &use;
}

void Declarations::addTo(const EntryPoint &entry, Kernel &kernel) const {
  auto locate = [&](const Instruction *cause) {
    return cause ? module.locateOr(*cause, entry.location) : entry.location;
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
  requirements.addMixedFloatControls(entry, kernel.needs);
}

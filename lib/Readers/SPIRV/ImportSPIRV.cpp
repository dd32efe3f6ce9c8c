//===- ImportSPIRV.cpp - SPIR-V binaries as shader ops --------------------===//

#include "Facts.h"
#include "Readers/SPIRV/Behaviour/EntryReader.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

static void addStructureFaults(const Module &module, const EntryPoint &entry,
                               ShaderBuilder &builder) {
  const Binary &binary = module.binary;
  if (binary.get(entry.function->getHeader().type).opcode !=
          Opcode::OpTypeVoid ||
      entry.function->body[1].opcode == Opcode::OpFunctionParameter)
    builder.addFault(entry.location, Rule::EntrySignature, "certain",
                     "entry point '" + entry.name +
                         "' has parameters or a result, which Vulkan does not "
                         "allow; use module-scope variables",
                     "VUID-StandaloneSpirv-None-04633");
  if (const Instruction *call = entry.recursiveCall)
    builder.addFault(module.locate(*call), Rule::Recursion, "certain",
                     "this call is recursive, which Vulkan does not allow; use "
                     "a loop",
                     "VUID-StandaloneSpirv-None-04634");
}

static llvm::Expected<ImportedShaders>
importBinary(StringRef file, std::shared_ptr<const Binary> binary,
             const Specialization &specialization, MLIRContext &context) {
  Specializer specializer(specialization);
  // The behaviours keep the module, to find the places of their findings.
  auto owner = std::make_shared<Module>(std::move(binary), context);
  Module &module = *owner;
  if (llvm::Error error = module.specialize(file, specializer))
    return error;

  ShaderBuilder builder(context, file, specializer);
  PrivateVariables privateVariables(module);
  Declarations declarations(module);
  StageAmounts stageAmounts(module);
  InvalidSizes invalidSizes(module);
  BinaryCode code(module);
  Budget reachBudget(maxReachSteps + module.binary.getInstructions().size());
  for (const Instruction &global : module.binary.getGlobals()) {
    if (global.opcode != Opcode::OpEntryPoint)
      continue;
    auto entry = exploreEntryPoint(module, global, reachBudget);
    if (!entry)
      return entry.takeError();
    builder.beginShader(entry->location, entry->name, getName(entry->stage),
                        "spirv");
    addInterface(module, *entry, builder);
    privateVariables.addTo(*entry, builder);
    addUses(module, *entry, builder);
    stageAmounts.addTo(*entry, builder);
    declarations.addTo(*entry, builder);
    addStructureFaults(module, *entry, builder);
    invalidSizes.addTo(*entry, builder);
    if (reachBudget.isSpent() || builder.isFull())
      return builder.refuseAsTooLarge();
    builder.setBehaviour(readBehaviour(owner, code, *entry));
  }
  return builder.finish();
}

llvm::Expected<ParsedShaders>
gpu_validation::parseSPIRV(llvm::MemoryBufferRef buffer) {
  auto binary = std::make_shared<Binary>();
  if (llvm::Error error = binary->read(buffer))
    return error;
  return [=](const Specialization &values, MLIRContext &context) {
    return importBinary(buffer.getBufferIdentifier(), binary, values, context);
  };
}

llvm::Expected<ImportedShaders>
gpu_validation::importSPIRV(llvm::MemoryBufferRef binary,
                            const Specialization &specialization,
                            MLIRContext &context) {
  llvm::Expected<ParsedShaders> parsed = parseSPIRV(binary);
  if (!parsed)
    return parsed.takeError();
  return (*parsed)(specialization, context);
}

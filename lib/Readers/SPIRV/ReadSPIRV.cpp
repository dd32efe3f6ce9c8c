//===- ReadSPIRV.cpp - The reader of SPIR-V binaries ----------------------===//

#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "Facts.h"
#include "Readers/SPIRV/Behaviour/EntryReader.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

static void addSize(const EntryPoint &entry, Kernel &kernel) {
  if (!entry.sizeOrigin.empty())
    kernel.sizes.push_back({entry.size, entry.location, entry.sizeOrigin});
  else if (entry.hasWorkgroups())
    kernel.needs.faults.push_back(makeFinding(
        Rule::EntrySignature, entry.location,
        "entry point '" + kernel.name +
            "' has no workgroup size; give it LocalSize, LocalSizeId or the "
            "WorkgroupSize builtin",
        Certainty::Certain, "VUID-StandaloneSpirv-None-10685"));
}

static void addStructureFaults(const Module &module, const EntryPoint &entry,
                               Kernel &kernel) {
  const Binary &binary = module.binary;
  if (binary.get(entry.function->getHeader().type).opcode !=
          Opcode::OpTypeVoid ||
      entry.function->body[1].opcode == Opcode::OpFunctionParameter)
    kernel.needs.faults.push_back(makeFinding(
        Rule::EntrySignature, entry.location,
        "entry point '" + kernel.name +
            "' has parameters or a result, which Vulkan does not allow; use "
            "module-scope variables",
        Certainty::Certain, "VUID-StandaloneSpirv-None-04633"));
  if (const Instruction *call = entry.recursiveCall)
    kernel.needs.faults.push_back(makeFinding(
        Rule::Recursion, module.locate(*call),
        "this call is recursive, which Vulkan does not allow; use a loop",
        Certainty::Certain, "VUID-StandaloneSpirv-None-04634"));
}

static llvm::Expected<ShaderFile>
readBinary(StringRef file, std::shared_ptr<const Binary> binary,
           const Specialization &specialization, MLIRContext &context) {
  Specializer specializer(specialization);
  // The behaviours keep the module, to find the places of their findings.
  auto owner = std::make_shared<Module>(std::move(binary), context);
  Module &module = *owner;
  if (llvm::Error error = module.specialize(file, specializer))
    return error;

  ShaderFile shaders{FileLineColLoc::get(&context, file, 0, 0)};
  PrivateVariables privateVariables(module);
  Declarations declarations(module);
  StageAmounts stageAmounts(module);
  InvalidSizes invalidSizes(module);
  BinaryCode code(module);
  FileLimits limits(file, module.binary.getInstructions().size());
  for (const Instruction &global : module.binary.getGlobals()) {
    if (global.opcode != Opcode::OpEntryPoint)
      continue;
    auto entry = exploreEntryPoint(module, global, limits.reach);
    if (!entry)
      return entry.takeError();
    Kernel &kernel = shaders.kernels.emplace_back(
        Kernel{nullptr, entry->location, Kernel::Form::SPIRVBinary,
               entry->stage, entry->name.str()});
    Needs &needs = kernel.needs;
    addSize(*entry, kernel);
    addInterface(module, *entry, kernel);
    privateVariables.addGlobals(*entry, needs);
    for (const Function *function : llvm::reverse(entry->functions))
      privateVariables.addLocals(*function, needs);
    addUses(module, entry->functions, needs);
    needs.requireInStage(entry->stage);
    // A stored import need not list what its stage allows.
    llvm::erase_if(needs.stageUses, [&](const StageUse &use) {
      return use.stages & vulkan::maskOf(entry->stage);
    });
    stageAmounts.addTo(*entry, kernel);
    addTexelOffsets(module, entry->functions, needs);
    declarations.addTo(*entry, kernel);
    addStructureFaults(module, *entry, kernel);
    invalidSizes.addTo(*entry, kernel);
    if (llvm::Error error = limits.admit(kernel))
      return error;
    kernel.behaviour = readBehaviour(owner, code, *entry);
  }
  shaders.constants = specializer.getConstants();
  return shaders;
}

llvm::Expected<ParsedShaders>
gpu_validation::parseSPIRV(llvm::MemoryBufferRef buffer) {
  auto binary = std::make_shared<Binary>();
  if (llvm::Error error = binary->read(buffer))
    return error;
  return [=](const Specialization &values, MLIRContext &context) {
    return readBinary(buffer.getBufferIdentifier(), binary, values, context);
  };
}

llvm::Expected<ShaderFile>
gpu_validation::readSPIRV(llvm::MemoryBufferRef buffer, MLIRContext &context) {
  llvm::Expected<ParsedShaders> parsed = parseSPIRV(buffer);
  if (!parsed)
    return parsed.takeError();
  return (*parsed)({}, context);
}

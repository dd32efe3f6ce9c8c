//===- EncodedModule.cpp - The dialect, read as a binary is ---------------===//

#include "Encoder.h"
#include "Readers/MLIR/Vocabulary.h"
#include "Readers/SPIRV/Facts.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

namespace {
/// Has messages speak of the ops that the instructions were made from.
class ModuleOfOps final : public Module {
public:
  ModuleOfOps(std::shared_ptr<const Binary> code, const Encoder &encoder,
              MLIRContext &context)
      : Module(std::move(code), context), encoder(encoder) {
    Specialization none;
    Specializer specializer(none);
    llvm::cantFail(specialize("", specializer));
  }

  Location locate(const Instruction &instruction) const override {
    const auto &[op, argument] = encoder.getOrigin(instruction);
    return argument ? argument.getLoc() : op->getLoc();
  }
  Location locateOr(const Instruction &instruction, Location) const override {
    return locate(instruction);
  }
  std::string quote(const Instruction &instruction) const override {
    return gpu_validation::quote(encoder.getOrigin(instruction).op);
  }
  StringRef getName(const Instruction &instruction) const override {
    const auto &[op, argument] = encoder.getOrigin(instruction);
    auto name =
        argument
            ? cast<spirv::FuncOp>(op).getArgAttrOfType<StringAttr>(
                  argument.getArgNumber(), GPUValidationDialect::nameAttrName)
            : op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
    return name ? name.getValue() : "";
  }

private:
  const Encoder &encoder;
};
} // namespace

static std::shared_ptr<const Binary> encode(Encoder &encoder, Operation *module,
                                            ArrayRef<SPIRVCode> code) {
  if (module)
    encoder.addGlobals(module);
  for (const SPIRVCode &function : code)
    encoder.addFunction(function);
  if (module)
    encoder.addModes(module);
  auto binary = std::make_shared<Binary>();
  encoder.finish(*binary);
  return binary;
}

struct EncodedModule::Parts {
  Parts(Operation *op, ArrayRef<SPIRVCode> code, SymbolTableCollection &symbols)
      : symbols(symbols), encoder(symbols),
        module(encode(encoder, op, code), encoder,
               *code.front().function->getContext()) {}

  /// Why Vulkan cannot load the block that `variable` holds, or "".
  StringRef findDefect(const Instruction &variable) const;
  /// The variables of `kernel`, in the order of the module.
  EntryPoint describeEntryPoint(const Kernel &kernel,
                                const GlobalUses &uses) const;

  SymbolTableCollection &symbols;
  Encoder encoder;
  ModuleOfOps module;
  Requirements requirements{module};
  PrivateVariables privateVariables{module};
  StageAmounts stageAmounts{module};
};

EncodedModule::EncodedModule(Operation *module, ArrayRef<SPIRVCode> code,
                             SymbolTableCollection &symbols)
    : parts(std::make_unique<Parts>(module, code, symbols)) {}

EncodedModule::~EncodedModule() = default;

void EncodedModule::addCode(Operation *op, Needs &needs) const {
  const Module &module = parts->module;
  const Function *function =
      module.binary.getFunction(parts->encoder.lookup(op));
  addUses(module, function, needs);
  for (const Instruction &instruction : function->body) {
    for (const auto &requirement : parts->requirements.ofCode(instruction)) {
      // In MLIR this feature goes by its subgroup class, as for `gpu.rotate`.
      if (llvm::is_contained(requirement.anyOf,
                             Feature::shaderSubgroupRotateClustered))
        needs.require(SubgroupFeature::RotateClustered,
                      module.locate(instruction), module.quote(instruction));
      else
        needs.require(requirement, module.locate(instruction));
    }
  }
  addTexelOffsets(module, function, needs);
  parts->privateVariables.addLocals(*function, needs);
}

/// Says how to mend `defect` in the dialect's syntax. Empty for none.
static StringRef describeDefect(vulkan::BlockLayout::Defect defect) {
  using Defect = vulkan::BlockLayout::Defect;
  switch (defect) {
  case Defect::None:
    return "";
  case Defect::Boolean:
    return "a block cannot hold a boolean; use an i32";
  case Defect::NoOffset:
    return "a struct in a block needs offsets, as in '!spirv.struct<(f32 "
           "[0])>', "
           "and holds no boolean";
  case Defect::BadOffset:
    return "the offsets must keep the members aligned and apart";
  case Defect::NoArrayStride:
    return "an array in a block needs a stride, as in "
           "'!spirv.rtarray<f32, stride=4>'";
  case Defect::NoMatrixStride:
    return "a matrix in a block needs MatrixStride, and ColMajor or RowMajor";
  case Defect::BadStride:
    return "a stride must keep the elements aligned and apart";
  case Defect::RuntimeArrayNotLast:
    return "only the last member can be a runtime array";
  }
  llvm_unreachable("every defect has a case");
}

StringRef EncodedModule::Parts::findDefect(const Instruction &variable) const {
  std::optional<BlockUse> use = requirements.getBlock(variable);
  if (!use || !variable.isVariable())
    return "";
  // An array of blocks is an array of descriptors, and has one dimension.
  const Instruction &type = module.binary.get(use->type);
  Id block = type.isArrayType() ? type[0] : use->type;
  if (module.binary.get(block).opcode != Opcode::OpTypeStruct)
    return "a buffer or push constant is a struct; put this type in one";
  return describeDefect(requirements.layouts.get(block).getDefect());
}

void EncodedModule::addGlobals(Needs &needs) const {
  const Module &module = parts->module;
  for (const Instruction &global : module.binary.getGlobals().drop_front()) {
    const Encoder::Origin &origin = parts->encoder.getOrigin(global);
    StringRef defect = parts->findDefect(global);
    if (defect.empty())
      for (const auto &requirement : parts->requirements.ofGlobal(global))
        needs.require(requirement, module.locate(global));
    else if (!origin.argument)
      refuseSPIRVOp(origin.op, defect, needs);
  }
}

EntryPoint
EncodedModule::Parts::describeEntryPoint(const Kernel &kernel,
                                         const GlobalUses &uses) const {
  const Binary &binary = module.binary;
  EntryPoint entry{kernel.name, kernel.stage,
                   binary.getFunction(encoder.lookup(kernel.op)),
                   kernel.location};
  for (auto [global, use] : uses) {
    const Instruction *variable = &binary.get(encoder.lookup(global));
    entry.variables.push_back(variable);
    entry.uses[variable] = use;
  }
  for (BlockArgument argument : kernel.op->getRegion(0).getArguments())
    if (Id id = encoder.lookup(argument))
      entry.variables.push_back(&binary.get(id));
  llvm::sort(entry.variables);

  // `compile` lists the variables that the code uses.
  entry.interface = entry.variables;
  if (auto declaration =
          dyn_cast_if_present<spirv::EntryPointOp>(kernel.entryPoint))
    for (Attribute listed : declaration.getInterface())
      if (auto name = dyn_cast<FlatSymbolRefAttr>(listed))
        if (auto global = symbols.lookupSymbolIn<spirv::GlobalVariableOp>(
                kernel.op->getParentOp(), name))
          entry.interface.push_back(&binary.get(encoder.lookup(global)));
  llvm::sort(entry.interface);
  entry.interface.erase(llvm::unique(entry.interface), entry.interface.end());
  return entry;
}

void EncodedModule::addInterface(Kernel &kernel, const GlobalUses &uses) const {
  EntryPoint entry = parts->describeEntryPoint(kernel, uses);
  for (const Instruction *variable : entry.variables)
    if (BlockArgument argument = parts->encoder.getOrigin(*variable).argument)
      if (StringRef defect = parts->findDefect(*variable); !defect.empty())
        refuseSPIRVArgument(argument, ": " + defect, kernel);
  for (auto [global, use] : uses)
    addSPIRVUseRules(global, use, kernel.needs);

  spirv_reader::addInterface(parts->module, entry, kernel);
  parts->privateVariables.addGlobals(entry, kernel.needs);
  if (!entry.function)
    return;
  parts->stageAmounts.addTo(entry, kernel);
  parts->requirements.addMixedFloatControls(entry, kernel.needs);
}

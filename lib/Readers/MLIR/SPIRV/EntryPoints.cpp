//===- EntryPoints.cpp - The entry points of a spirv.module ---------------===//

#include "DialectFacts.h"
#include "Readers/MLIR/EntryAttributes.h"

#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Type gpu_validation::getSPIRVArgumentVariable(BlockArgument argument) {
  auto function = cast<spirv::FuncOp>(argument.getOwner()->getParentOp());
  auto abi = function.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
      argument.getArgNumber(), spirv::getInterfaceVarABIAttrName());
  if (!abi || !spirv::lookupEntryPointABI(function))
    return nullptr;
  if (isa<spirv::PointerType>(argument.getType()))
    return argument.getType();
  if (!abi.getStorageClass())
    return nullptr;
  return spirv::PointerType::get(spirv::StructType::get(argument.getType()),
                                 *abi.getStorageClass());
}

static void addSignatureFault(Location location, const Twine &message,
                              Kernel &kernel) {
  kernel.needs.faults.push_back(makeFinding(Rule::EntrySignature, location,
                                            message, Certainty::Certain,
                                            "VUID-StandaloneSpirv-None-04633"));
}

void gpu_validation::refuseSPIRVArgument(BlockArgument argument,
                                         const Twine &reason, Kernel &kernel) {
  addSignatureFault(argument.getLoc(),
                    "argument " + Twine(argument.getArgNumber()) +
                        " of entry point '" + kernel.name +
                        "' cannot be bound" + reason,
                    kernel);
}

void gpu_validation::addSPIRVSignature(Kernel &kernel) {
  auto function = cast<spirv::FuncOp>(kernel.op);
  if (function.getNumResults() != 0)
    addSignatureFault(kernel.location,
                      "entry point '" + kernel.name +
                          "' has a result; store it to a buffer",
                      kernel);
  for (BlockArgument argument : function.getArguments()) {
    if (Type type = getSPIRVArgumentVariable(argument))
      addSPIRVTypeCapabilities(type, /*onlyMoved=*/false, argument.getLoc(),
                               kernel.needs);
    else
      refuseSPIRVArgument(argument,
                          "; use a spirv.GlobalVariable, or "
                          "spirv.entry_point_abi with spirv.interface_var_abi",
                          kernel);
  }
}

static Stage getStage(spirv::ExecutionModel model) {
  return vulkan::getStage(llvm::to_underlying(model)).value_or(Stage::Compute);
}

static void addExecutionMode(spirv::ExecutionModeOp mode, Kernel &kernel) {
  SmallVector<int64_t> values;
  for (const APInt &value : mode.getValues().getAsValueRange<IntegerAttr>())
    values.push_back(value.getSExtValue());
  if (mode.getExecutionMode() == spirv::ExecutionMode::LocalSize) {
    kernel.sizes.push_back({makeExtent(values), mode.getLoc(), "LocalSize"});
    if (values.size() != 3)
      kernel.needs.faults.push_back(
          makeFinding(Rule::EntrySignature, mode.getLoc(),
                      "LocalSize needs three values, but has " +
                          std::to_string(values.size())));
  }
  if (auto capabilities = spirv::getCapabilities(mode.getExecutionMode());
      capabilities && capabilities->size() == 1)
    kernel.declarations.push_back({SPIRVDeclaration::Kind::Capability,
                                   mode.getLoc(), "",
                                   llvm::to_underlying(capabilities->front())});
}

std::optional<std::vector<Kernel>>
gpu_validation::readSPIRVEntryPoints(Operation *op) {
  auto module = dyn_cast<spirv::ModuleOp>(op);
  if (!module)
    return std::nullopt;
  DenseMap<Attribute, SmallVector<spirv::EntryPointOp, 1>> entries;
  DenseMap<Attribute, SmallVector<spirv::ExecutionModeOp, 1>> modes;
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    entries[entry.getFnAttr()].push_back(entry);
  for (auto mode : module.getOps<spirv::ExecutionModeOp>())
    modes[mode.getFnAttr()].push_back(mode);

  std::vector<Kernel> kernels;
  for (auto function : module.getOps<spirv::FuncOp>()) {
    auto symbol = FlatSymbolRefAttr::get(function.getSymNameAttr());
    auto add = [&](Stage stage) -> Kernel & {
      kernels.push_back({function, function.getLoc(),
                         Kernel::Form::SPIRVDialect, stage,
                         function.getName().str()});
      for (spirv::ExecutionModeOp mode : modes.lookup(symbol))
        addExecutionMode(mode, kernels.back());
      return kernels.back();
    };
    for (spirv::EntryPointOp entry : entries.lookup(symbol)) {
      Kernel &kernel = add(getStage(entry.getExecutionModel()));
      kernel.entryPoint = entry;
      if (entry.getExecutionModel() == spirv::ExecutionModel::Kernel)
        kernel.needs.requireCapability(
            llvm::to_underlying(spirv::Capability::Kernel), entry.getLoc());
      if (kernel.stage == Stage::Compute &&
          llvm::any_of(entries.lookup(symbol), [](spirv::EntryPointOp other) {
            return getStage(other.getExecutionModel()) != Stage::Compute;
          }))
        kernel.needs.faults.push_back(makeFinding(
            Rule::EntrySignature, entry.getLoc(),
            "'" + kernel.name +
                "' is both a compute and a graphics entry point; give each "
                "its own function"));
    }
    if (std::optional<Stage> stage = getMarkedStage(function);
        stage && !entries.contains(symbol))
      add(*stage);
  }
  return kernels;
}

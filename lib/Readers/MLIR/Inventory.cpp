//===- Inventory.cpp - Entry points and hosts in a module -----------------===//

#include "Inventory.h"
#include "ChipAttributes.h"
#include "EntryAttributes.h"
#include "Readers/MLIR/SPIRV/DialectFacts.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
class InventoryWalk {
public:
  InventoryWalk(const Policy &policy, SymbolTableCollection &symbols)
      : policy(policy), symbols(symbols) {}
  WalkResult visit(Operation *op);

  Inventory inventory;
  bool hasBinary = false;

private:
  Kernel &add(Kernel kernel);
  void addLaunch(gpu::LaunchOp launch);
  void judgeMember(Operation *op);

  const Policy &policy;
  SymbolTableCollection &symbols;
  /// How many launches have taken each module name.
  llvm::StringMap<unsigned> outlinedNames;
};
} // namespace

Kernel &InventoryWalk::add(Kernel kernel) {
  if (Operation *module = kernel.op->getParentWithTrait<OpTrait::SymbolTable>())
    if (auto name =
            module->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
      kernel.moduleName = name.str();
  if (isa<FunctionOpInterface>(kernel.op)) {
    readEntryAttributes(kernel);
    readChipAttributes(kernel);
  }
  return inventory.kernels.emplace_back(std::move(kernel));
}

/// Names the kernel and its module as upstream's outlining does.
void InventoryWalk::addLaunch(gpu::LaunchOp launch) {
  auto host = launch->getParentOfType<FunctionOpInterface>();
  std::string name =
      launch.getFunction()
          ? launch.getFunction()->str()
          : ((host ? host.getName() : "launch") + "_kernel").str();
  Kernel &kernel = add(
      {launch, launch.getLoc(), Kernel::Form::Source, Stage::Compute, name});
  kernel.moduleName = launch.getModule().value_or(name).str();
  if (unsigned earlier = outlinedNames[kernel.moduleName]++)
    kernel.moduleName += "_" + std::to_string(earlier - 1);
}

/// Judges an op at the top of a `gpu.module`.
void InventoryWalk::judgeMember(Operation *op) {
  StringRef name = op->getName().getStringRef();
  bool belongs = isa<gpu::GPUFuncOp, func::FuncOp, DispatchOp>(op) ||
                 name == "memref.global" || name == "spirv.module";
  if (belongs || lookupPolicy(op, policy).allows(name))
    return;
  inventory.faults.push_back(
      {makeFinding(Rule::UnsupportedOp, op->getLoc(),
                   "'" + name +
                       "' cannot stand at the top of a gpu.module, which holds "
                       "only functions and memref.global; move it into a "
                       "function or out of the module"),
       op});
}

WalkResult InventoryWalk::visit(Operation *op) {
  bool inDeviceModule = isa_and_present<gpu::GPUModuleOp>(op->getParentOp());
  if (inDeviceModule)
    judgeMember(op);

  if (isa<gpu::LaunchFuncOp, DispatchOp>(op)) {
    inventory.launches.push_back(op);
  } else if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee =
        symbols.lookupNearestSymbolFrom<func::FuncOp>(op, call.getCalleeAttr());
    if (callee && callee.isPrivate())
      inventory.hostCallers[callee].push_back(call);
  }
  if (isa<gpu::BinaryOp>(op)) {
    hasBinary = true;
    llvm::append_range(inventory.kernels, readGPUBinary(op, inventory.faults));
  }
  if (op->getNumRegions() == 0 &&
      op->getName().getDialectNamespace() !=
          GPUValidationDialect::getDialectNamespace())
    return WalkResult::advance();

  if (auto launch = dyn_cast<gpu::LaunchOp>(op)) {
    addLaunch(launch);
  } else if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    std::optional<Stage> stage = getMarkedStage(op);
    if (stage)
      add({op, op->getLoc(),
           isSPIRVOp(op) ? Kernel::Form::SPIRVDialect : Kernel::Form::Source,
           *stage, function.getName().str()});
    else if (!inDeviceModule)
      return WalkResult::advance();
  } else if (std::optional<std::vector<Kernel>> entries =
                 readSPIRVEntryPoints(op)) {
    for (Kernel &entry : *entries)
      add(std::move(entry));
  } else if (std::optional<Kernel> shader = readStoredShader(op)) {
    add(std::move(*shader));
  } else {
    return WalkResult::advance();
  }
  return WalkResult::skip();
}

Finding gpu_validation::makeNoEntryPointFault(Location location) {
  return makeFinding(
      Rule::NoEntryPoint, location,
      "the input has no entry point; in MLIR that is a 'gpu.func ... "
      "kernel', a gpu.launch, a spirv.EntryPoint, or a function with "
      "spirv.entry_point_abi, gpu.kernel or gpu_validation.stage (map "
      "linalg or loops to gpu.launch first), and in WGSL a "
      "@compute, @vertex or @fragment function");
}

Inventory gpu_validation::takeInventory(Operation *root, const Policy &policy,
                                        SymbolTableCollection &symbols) {
  InventoryWalk walk(policy, symbols);
  root->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { return walk.visit(op); });
  if (walk.inventory.kernels.empty() &&
      (!walk.hasBinary || walk.inventory.faults.empty()))
    walk.inventory.faults.push_back({makeNoEntryPointFault(root->getLoc())});
  return std::move(walk.inventory);
}

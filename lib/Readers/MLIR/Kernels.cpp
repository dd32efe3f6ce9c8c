//===- Kernels.cpp - The kernels of a module ------------------------------===//

#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "CallTree.h"
#include "ChipAttributes.h"
#include "Inventory.h"
#include "OwnOps.h"
#include "Readers/MLIR/Behaviour/ReadBehaviour.h"
#include "Readers/MLIR/SPIRV/DialectFacts.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Whether the kernel is code to walk, and not an imported description.
static bool hasCode(const Kernel &kernel) {
  return kernel.form == Kernel::Form::Source ||
         kernel.form == Kernel::Form::SPIRVDialect;
}

/// The `spirv.module` that holds `kernel`, or null.
static Operation *getBinary(const Kernel &kernel) {
  return kernel.form == Kernel::Form::SPIRVDialect ? getSPIRVModule(kernel.op)
                                                   : nullptr;
}

/// What every entry point of a `spirv.module` needs because of the rest of it,
/// since Vulkan loads a binary whole or not at all.
static Needs getBinaryNeeds(Operation *module, ArrayRef<Operation *> entries,
                            const FunctionSummaries &summaries) {
  llvm::SetVector<Operation *> reached(llvm::from_range, entries);
  for (size_t next = 0; next != reached.size(); ++next)
    for (const FunctionSummary::Call &call : summaries[reached[next]].calls)
      reached.insert(call.callee);

  Needs whole;
  for (auto function : module->getRegion(0).getOps<FunctionOpInterface>()) {
    const Needs &needs = summaries[function].needs;
    Needs declared;
    // The others are reported with the calls that lead to them.
    if (!reached.contains(function))
      declared.faults = needs.faults;
    declared.features = needs.features;
    declared.versions = needs.versions;
    declared.subgroups = needs.subgroups;
    for (SubgroupNeed &need : declared.subgroups)
      need.declaredOnly = true;
    whole.merge(declared);
  }
  Needs declared;
  summaries.getEncoded(entries.front())->addGlobals(declared);
  addSPIRVModuleCapabilities(module, declared);
  addSPIRVModuleRules(module, declared);
  whole.merge(declared);
  return whole;
}

/// A graphics stage is only checked, so its arguments get no bindings.
static void addStageSignature(Kernel &kernel) {
  auto function = cast<FunctionOpInterface>(kernel.op);
  auto fault = [&](Location location, const Twine &message) {
    kernel.needs.faults.push_back(
        makeFinding(Rule::EntrySignature, location, message));
  };
  if (function.getNumResults() != 0)
    fault(kernel.location,
          "entry point '" + kernel.name +
              "' has results; store them to a memref argument");
  for (BlockArgument argument :
       function.getArguments().take_front(function.getNumArguments())) {
    if (auto memref = dyn_cast<MemRefType>(argument.getType());
        memref && getMemorySpace(memref) == MemorySpace::Workgroup)
      kernel.needs.require(vulkan::restrictWorkgroupMemory(),
                           argument.getLoc());
    if (!isa<MemRefType, VectorType>(argument.getType()) &&
        !argument.getType().isIntOrIndexOrFloat())
      fault(argument.getLoc(),
            "argument " + Twine(argument.getArgNumber()) + " of '" +
                kernel.name +
                "' cannot be bound; pass a scalar, a vector or a memref");
  }
}

static void addSignatureOf(Kernel &kernel, ScalarArguments scalars,
                           SymbolTableCollection &symbols) {
  auto function = dyn_cast<FunctionOpInterface>(kernel.op);
  auto fault = [&](StringRef what) {
    kernel.needs.faults.push_back(
        makeFinding(Rule::EntrySignature, kernel.location,
                    "entry point '" + kernel.name + "' " + what));
  };
  if (function && function.isExternal())
    fault("has no body; define it");
  else if (kernel.form == Kernel::Form::SPIRVDialect)
    addSPIRVSignature(kernel);
  else if (kernel.stage == Stage::Compute)
    addSignature(kernel, scalars, symbols);
  else
    addStageSignature(kernel);
  if (kernel.form == Kernel::Form::SPIRVDialect && !getBinary(kernel))
    fault("is a spirv.func outside a spirv.module; put it in one");
}

/// Gives dynamic workgroup memory the largest size that a launch asks for.
static void sizeDynamicMemory(Kernel &kernel) {
  for (WorkgroupVariable &variable : kernel.needs.workgroupVariables) {
    if (!variable.sizedByLaunch)
      continue;
    std::optional<Quantity> bytes;
    for (const Launch &launch : kernel.launches)
      if (launch.workgroupSize && launch.groups)
        bytes = Quantity::larger(
            bytes.value_or(Quantity::known(variable.packedBytes.getMin())),
            launch.dynamicMemoryBytes.value_or(Quantity::unknown()));
    if (bytes)
      variable.packedBytes = variable.std430Bytes = bytes->alignTo(4);
  }
}

Kernels::Kernels(Operation *root, const AnalysisOptions &options) {
  SymbolTableCollection tables;
  LockedSymbolTableCollection symbols(tables);
  Inventory inventory = takeInventory(root, options.policy, symbols);
  addLaunches(inventory, symbols);
  kernels = std::move(inventory.kernels);
  faults = std::move(inventory.faults);
  llvm::for_each(kernels, takeSizeFromBounds);
  if (options.isWanted)
    llvm::erase_if(kernels, std::not_fn(options.isWanted));
  if (options.workgroupSize) {
    for (Kernel &kernel : kernels) {
      kernel.sizes = {
          {makeExtent(*options.workgroupSize), kernel.location, "the caller"}};
      kernel.launches.clear();
    }
  }

  SmallVector<Operation *> roots;
  DenseMap<Operation *, SmallVector<Operation *, 1>> entries;
  for (const Kernel &kernel : llvm::make_filter_range(kernels, hasCode)) {
    roots.push_back(kernel.op);
    if (Operation *binary = getBinary(kernel))
      entries[binary].push_back(kernel.op);
  }
  for (Operation *binary : llvm::make_first_range(entries))
    llvm::append_range(roots,
                       binary->getRegion(0).getOps<FunctionOpInterface>());
  FunctionSummaries summaries(roots, options.policy, symbols);
  CallRoutes routes(roots, summaries);
  DenseMap<Operation *, Needs> binaries;
  for (const auto &[binary, functions] : entries)
    binaries[binary] = getBinaryNeeds(binary, functions, summaries);

  BehaviourReader behaviours(symbols, options.policy, kernels.size());
  parallelForEach(root->getContext(), kernels, [&](Kernel &kernel) {
    if (hasCode(kernel)) {
      addSignatureOf(kernel, options.scalarArguments, symbols);
      CallTree tree(kernel.op, summaries, routes);
      GlobalUses globals = tree.addNeeds(kernel.needs);
      if (const EncodedModule *encoded = summaries.getEncoded(kernel.op))
        encoded->addInterface(kernel, globals);
      kernel.needs.requireInStage(kernel.stage);
      sizeDynamicMemory(kernel);
      settleOwnBindings(kernel.needs);
      kernel.allocatingFunctions = tree.takeAllocatingFunctions();
      if (Operation *binary = getBinary(kernel))
        kernel.needs.merge(binaries.find(binary)->second);
      if (!tree.isRecursive())
        kernel.behaviour = behaviours.read(kernel);
    }
    kernel.settle();
  });
}

Kernels::Kernels(ShaderFile shaders) : kernels(std::move(shaders.kernels)) {
  if (kernels.empty())
    faults.push_back({makeNoEntryPointFault(shaders.location)});
  for (Kernel &kernel : kernels)
    kernel.settle();
}

//===- SPIRVModules.cpp - Kernels that are already in the spirv dialect ---===//
//
// Upstream's lowering of ABI attributes casts the pointer of an argument whose
// layout it has changed, which Vulkan forbids, and takes quadratic time.
//
//===----------------------------------------------------------------------===//

#include "SPIRVModules.h"
#include "Emitter.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/SPIRV/Utils/LayoutUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Operation *gpu_validation::getUnit(const Kernel &kernel) {
  if (kernel.form == Kernel::Form::SPIRVDialect)
    if (auto module = kernel.op->getParentOfType<spirv::ModuleOp>())
      return module;
  return kernel.op;
}

/// `pointer`, with offsets and strides if it points to a block that has none.
static spirv::PointerType layOut(spirv::PointerType pointer) {
  using spirv::StorageClass;
  auto block = dyn_cast<spirv::StructType>(pointer.getPointeeType());
  if (block && !block.hasOffset() &&
      llvm::is_contained({StorageClass::StorageBuffer, StorageClass::Uniform,
                          StorageClass::PushConstant},
                         pointer.getStorageClass()))
    if (spirv::StructType laidOut = VulkanLayoutUtils::decorateType(block))
      return spirv::PointerType::get(laidOut, pointer.getStorageClass());
  return pointer;
}

/// The type of the variable for an argument: a struct with a layout, unless the
/// argument points to an image or the like.
static spirv::PointerType getVariableType(Type argument,
                                          spirv::InterfaceVarABIAttr abi) {
  auto pointer = dyn_cast<spirv::PointerType>(argument);
  if (!pointer)
    pointer = spirv::PointerType::get(
        spirv::StructType::get(argument),
        abi.getStorageClass().value_or(spirv::StorageClass::StorageBuffer));
  return layOut(pointer);
}

/// Gives the pointers that derive from `root` the types that its layout
/// implies.
static void retypeAccesses(Value root) {
  for (Values pending{root}; !pending.empty();) {
    Value base = pending.pop_back_val();
    auto pointer = cast<spirv::PointerType>(base.getType());
    for (Operation *user : base.getUsers()) {
      auto access = dyn_cast<spirv::AccessChainOp>(user);
      if (!access)
        continue;
      Type type = pointer.getPointeeType();
      for (Value index : access.getIndices())
        type = cast<spirv::CompositeType>(type).getElementType(
            isa<spirv::StructType>(type)
                ? getConstantIntValue(index).value_or(0)
                : 0);
      user->getResult(0).setType(
          spirv::PointerType::get(type, pointer.getStorageClass()));
      pending.push_back(access);
    }
  }
}

static void layOutVariables(spirv::ModuleOp module) {
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    variable.setType(layOut(cast<spirv::PointerType>(variable.getType())));
  module.walk([](spirv::AddressOfOp address) {
    spirv::PointerType type =
        layOut(cast<spirv::PointerType>(address.getType()));
    if (type == address.getType())
      return;
    address->getResult(0).setType(type);
    retypeAccesses(address);
  });
}

static void bindArgument(spirv::FuncOp function, BlockArgument argument,
                         SymbolTable &symbols) {
  auto abi = function.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
      argument.getArgNumber(), spirv::getInterfaceVarABIAttrName());
  spirv::PointerType type = getVariableType(argument.getType(), abi);
  Emitter b(argument.getLoc(), function.getContext());
  auto variable = spirv::GlobalVariableOp::create(
      b, type, "arg" + std::to_string(argument.getArgNumber()));
  if (type.getStorageClass() != spirv::StorageClass::PushConstant) {
    variable.setDescriptorSet(abi.getDescriptorSet());
    variable.setBinding(abi.getBinding());
  }
  symbols.insert(variable, function->getIterator());

  b.setInsertionPointToStart(&function.front());
  Value value = b.emit<spirv::AddressOfOp>(variable);
  if (!isa<spirv::PointerType>(argument.getType()))
    return argument.replaceAllUsesWith(b.emit<spirv::LoadOp>(
        b.emit<spirv::AccessChainOp>(value, b.integer(0))));
  argument.replaceAllUsesWith(value);
  retypeAccesses(value);
}

/// For a function that only an attribute marks as a kernel.
static void declareEntryPoint(spirv::FuncOp function, const Kernel &kernel,
                              SymbolTable &symbols) {
  for (BlockArgument argument : function.getArguments())
    bindArgument(function, argument, symbols);
  function.front().eraseArguments(0, function.getNumArguments());
  function.setFunctionType(FunctionType::get(function.getContext(), {}, {}));
  function.removeArgAttrsAttr();

  Emitter b(function.getLoc(), function->getBlock(),
            function->getBlock()->end());
  b.declareEntryPoint(function, *getValues(kernel.getWorkgroupSize().size));
}

/// MLIR's serializer must meet a constant or a variable before its uses, and a
/// function before the ops that make it an entry point.
static void orderMembers(spirv::ModuleOp module, const SymbolTable &symbols) {
  Block &body = *module.getBody();
  SetVector<Operation *> declarations;
  DenseSet<Operation *> seen;
  SmallVector<std::pair<Operation *, bool>> pending;
  for (Operation &member : llvm::reverse(body))
    if (!isa<spirv::FuncOp, spirv::EntryPointOp, spirv::ExecutionModeOp>(
            member))
      pending.emplace_back(&member, false);
  while (!pending.empty()) {
    auto [member, isReady] = pending.pop_back_val();
    if (isReady)
      declarations.insert(member);
    if (!seen.insert(member).second)
      continue;
    pending.emplace_back(member, true);
    member->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
      Operation *used = symbols.lookup(name.getAttr());
      if (used && !isa<spirv::FuncOp>(used))
        pending.emplace_back(used, false);
    });
  }
  for (Operation *function : llvm::to_vector(module.getOps<spirv::FuncOp>()))
    declarations.insert(function);
  for (Operation *member : llvm::reverse(declarations))
    member->moveBefore(&body, body.begin());
}

OwningOpRef<spirv::ModuleOp>
gpu_validation::copySPIRVModule(ArrayRef<CompileJob> jobs) {
  Operation *copy = getUnit(*jobs.front().kernel)->clone();
  OwningOpRef<spirv::ModuleOp> module = dyn_cast<spirv::ModuleOp>(copy);
  if (!module) {
    Emitter b(copy->getLoc(), copy->getContext());
    module = spirv::ModuleOp::create(b, spirv::AddressingModel::Logical,
                                     spirv::MemoryModel::GLSL450);
    module->getBody()->push_back(copy);
  }

  layOutVariables(*module);
  DenseSet<StringRef> declared;
  for (auto entry : module->getOps<spirv::EntryPointOp>())
    declared.insert(entry.getFn());
  SymbolTable symbols(*module);
  for (const CompileJob &job : jobs)
    if (auto function = symbols.lookup<spirv::FuncOp>(job.kernel->name);
        function && !function.isExternal() &&
        job.kernel->stage == Stage::Compute &&
        declared.insert(job.kernel->name).second)
      declareEntryPoint(function, *job.kernel, symbols);
  orderMembers(*module, symbols);
  return module;
}

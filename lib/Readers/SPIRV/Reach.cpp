//===- Reach.cpp - What an entry point reaches ----------------------------===//

#include "Reach.h"
#include "gpu-validation/Vulkan/Stages.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

static void findWorkgroupSize(const Module &module, EntryPoint &entry) {
  auto set = [&](StringRef origin, auto getAxis) {
    entry.size = {getAxis(0), getAxis(1), getAxis(2)};
    entry.sizeOrigin = origin;
  };
  // The builtin overrides both modes, for every entry point of the module.
  if (Id constant = module.workgroupSizeConstant)
    return set("the WorkgroupSize builtin", [&](size_t axis) {
      return module.constants.getNumber(constant, axis);
    });
  for (const Instruction *mode :
       module.binary.getModes(entry.function->getHeader().result)) {
    if (mode->get<spv::ExecutionMode>(1) == spv::ExecutionMode::LocalSize)
      set("LocalSize",
          [&](size_t axis) { return Quantity((*mode)[2 + axis]); });
    if (mode->get<spv::ExecutionMode>(1) == spv::ExecutionMode::LocalSizeId)
      set("LocalSizeId", [&](size_t axis) {
        return module.constants.getNumber((*mode)[2 + axis]);
      });
  }
}

/// Walks the call graph depth first, on a stack of its own.
static llvm::Error followCalls(const Binary &binary, EntryPoint &entry) {
  DenseMap<const Function *, bool> isOnStack{{entry.function, true}};
  SmallVector<std::pair<const Function *, size_t>> stack{{entry.function, 0}};
  while (!stack.empty()) {
    auto &[function, next] = stack.back();
    if (next == function->calls.size()) {
      isOnStack[function] = false;
      entry.functions.push_back(function);
      stack.pop_back();
      continue;
    }
    const Instruction &call = *function->calls[next++];
    const Function *callee = binary.getFunction(call.getCallee());
    if (!callee)
      return binary.refuse(call, "the binary is truncated or damaged: it calls "
                                 "a function that it does not define");
    auto [state, isNew] = isOnStack.try_emplace(callee, true);
    if (isNew)
      stack.emplace_back(callee, 0);
    else if (state->second && !entry.recursiveCall)
      entry.recursiveCall = &call;
  }
  return llvm::Error::success();
}

llvm::Expected<EntryPoint> spirv_reader::exploreEntryPoint(
    const Module &module, const Instruction &declaration, Budget &budget) {
  const Binary &binary = module.binary;
  StringRef name = declaration.getString(2);
  std::optional<Stage> stage = vulkan::getStage(declaration[0]);
  const Function *function = binary.getFunction(declaration[1]);
  if (!stage)
    return binary.refuse(declaration, "entry point '" + name +
                                          "' has the unknown execution model " +
                                          Twine(declaration[0]));
  if (!function)
    return binary.refuse(declaration,
                         "the binary is truncated or damaged: entry point '" +
                             name + "' has no function");

  EntryPoint entry{name, *stage, function,
                   module.locate(function->getHeader(), name)};
  if (entry.hasWorkgroups())
    findWorkgroupSize(module, entry);
  if (llvm::Error error = followCalls(binary, entry))
    return error;
  budget.spend(binary.getModes(declaration[1]).size());
  for (const Function *reached : entry.functions) {
    budget.spend(reached->body.size() + reached->variables.size());
    llvm::append_range(entry.variables, reached->variables);
  }
  llvm::sort(entry.variables);
  entry.variables.erase(llvm::unique(entry.variables), entry.variables.end());

  // The interface follows the name, which ends with a zero and fills its word.
  budget.spend(declaration.operands.size());
  for (Id listed : declaration.from(3 + (name.size() / 4)))
    if (binary.isGlobal(listed) && binary.get(listed).isVariable())
      entry.interface.push_back(&binary.get(listed));
  llvm::sort(entry.interface);
  entry.interface.erase(llvm::unique(entry.interface), entry.interface.end());
  return entry;
}

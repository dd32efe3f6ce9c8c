//===- PrivateMemory.cpp - The variables of one invocation ----------------===//
//
// Only arrays and structs count. Other variables are mostly the temporaries of
// a compiler, and a driver keeps them in registers. A variable that only ever
// holds a constant is how compilers spell a table, which all invocations share.
//
//===----------------------------------------------------------------------===//

#include "Facts.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

static bool isPrivateAggregate(const Module &module,
                               const Instruction &instruction) {
  if (instruction.opcode != Opcode::OpVariable)
    return false;
  // Ray queries and cooperative matrices have no size.
  Id type = module.binary.getPointee(instruction);
  return llvm::is_contained(
             {spv::StorageClass::Private, spv::StorageClass::Function},
             instruction.get<spv::StorageClass>(0)) &&
         module.binary.get(type).isAggregateType() &&
         module.types.get(type).layout.bytes.value;
}

PrivateVariables::PrivateVariables(const Module &module) : module(module) {
  const Binary &binary = module.binary;
  // The variable into which each pointer leads.
  DenseMap<uint64_t, const Instruction *> roots;
  for (const Instruction &instruction : binary.getInstructions()) {
    if (isPrivateAggregate(module, instruction)) {
      roots[instruction.result] = &instruction;
      continue;
    }
    if (roots.empty() || &instruction < binary.getGlobals().end() ||
        instruction.opcode == Opcode::OpLoad)
      continue;
    if (instruction.isAccessChain()) {
      if (const Instruction *root = roots.lookup(instruction[0]))
        roots[instruction.result] = root;
      continue;
    }
    if (instruction.opcode == Opcode::OpStore &&
        binary.get(instruction[0]).isVariable() &&
        binary.isGlobal(instruction[1]))
      continue;
    instruction.forEachValue([&](Id operand) {
      if (const Instruction *root = roots.lookup(operand))
        written.insert(root);
    });
  }

  llvm::StringSet<> names;
  for (const Function &function : binary.getFunctions()) {
    Locals own;
    for (const Instruction &instruction : function.body)
      if (instruction.isVariable() && written.contains(&instruction))
        own.variables.push_back(&instruction);
    if (own.variables.empty())
      continue;
    // Overloads share a name, but each has a limit of its own.
    own.function = module.getFunctionName(function);
    if (!names.insert(own.function).second)
      own.function += " (%" + std::to_string(function.getHeader().result) + ")";
    locals[&function] = std::move(own);
  }
}

void PrivateVariables::add(const Instruction &variable, StringRef function,
                           Needs &needs) const {
  needs.privateVariables.push_back(
      {module.locate(variable), module.getName(variable).str(),
       module.types.get(module.binary.getPointee(variable)).layout.bytes,
       function.str()});
}

void PrivateVariables::addGlobals(const EntryPoint &entry, Needs &needs) const {
  for (const Instruction *variable : entry.variables)
    if (written.contains(variable))
      add(*variable, "", needs);
}

void PrivateVariables::addLocals(const Function &function, Needs &needs) const {
  if (auto found = locals.find(&function); found != locals.end())
    for (const Instruction *variable : found->second.variables)
      add(*variable, found->second.function, needs);
}

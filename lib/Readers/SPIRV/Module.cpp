//===- Module.cpp - A binary, ready to be described -----------------------===//

#include "Module.h"
#include "Readers/Common/Limits.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation::spirv_reader;

namespace {
/// Positions of operands, counting the instruction set and the number.
enum DebugLineOperand : uint8_t { LineSource = 2, LineStart, LineColumn = 5 };
enum DebugVariableOperand : uint8_t {
  VariableSource = 4,
  VariableLine,
  VariableColumn,
  VariableId = 9
};
} // namespace

static constexpr size_t debugSourceFile = 2;

llvm::Error Module::specialize(StringRef file, Specializer &specializer) {
  if (llvm::Error error = constants.specialize(specializer))
    return error;
  types.measure();
  fileLocation = FileLineColLoc::get(&context, file, 0, 0);
  for (const Instruction &global : binary.getGlobals()) {
    if (global.opcode == Opcode::OpExtInst &&
        global[1] == NonSemanticShaderDebugInfo100DebugGlobalVariable)
      debugVariables[global[VariableId]] = &global;
    if (binary.get(global.type).opcode == Opcode::OpTypeVector &&
        binary.getDecoration(global.result, spv::Decoration::BuiltIn) ==
            llvm::to_underlying(spv::BuiltIn::WorkgroupSize))
      workgroupSizeConstant = global.result;
    declaresSubgroupBallotKHR |=
        global.opcode == Opcode::OpCapability &&
        global.get<spv::Capability>(0) == spv::Capability::SubgroupBallotKHR;
  }
  return llvm::Error::success();
}

LocationAttr Module::getLine(Id file, uint64_t line, uint64_t column) const {
  const Instruction &name = binary.get(file);
  if (name.opcode != Opcode::OpString || name.getString(0).empty() || line == 0)
    return nullptr;
  return FileLineColLoc::get(&context, abbreviate(name.getString(0)), line,
                             std::max<uint64_t>(column, 1));
}

LocationAttr Module::findLine(const Instruction &instruction) const {
  auto getDebugLine = [&](Id source, Id line, Id column) {
    return getLine(binary.get(source)[debugSourceFile],
                   constants.get(line).bits.value,
                   constants.get(column).bits.value);
  };
  if (const Instruction *debug = debugVariables.lookup(instruction.result))
    return getDebugLine((*debug)[VariableSource], (*debug)[VariableLine],
                        (*debug)[VariableColumn]);
  const Instruction &line = binary.getLine(instruction.line);
  if (line.opcode == Opcode::OpLine)
    return getLine(line[0], line[1], line[2]);
  return getDebugLine(line[LineSource], line[LineStart], line[LineColumn]);
}

Location Module::locate(const Instruction &instruction,
                        const Twine &name) const {
  if (LocationAttr line = findLine(instruction))
    return line;
  return NameLoc::get(StringAttr::get(&context, name), fileLocation);
}

std::string Module::getFunctionName(const Function &function) const {
  // glslang appends the parameter types to a name, after a parenthesis.
  Id id = function.getHeader().result;
  StringRef name = binary.getName(id).split('(').first;
  return name.empty() ? "%" + std::to_string(id) : name.str();
}

Location Module::locate(const Instruction &instruction) const {
  // The offset is the one that `spirv-dis --offsets` shows.
  if (const Function *parent = binary.getParent(instruction))
    return locate(instruction,
                  getFunctionName(*parent) + " at 0x" +
                      llvm::utohexstr(instruction.offset * 4, true));
  StringRef name = instruction.isVariable()
                       ? getVariableName(instruction)
                       : binary.getName(instruction.result);
  return locate(instruction,
                name.empty() ? "%" + Twine(instruction.result) : Twine(name));
}

Location Module::locateOr(const Instruction &instruction,
                          Location otherwise) const {
  return instruction.isVariable() || binary.getParent(instruction)
             ? locate(instruction)
             : otherwise;
}

StringRef Module::getVariableName(const Instruction &variable) const {
  StringRef name = getName(variable);
  if (!name.empty())
    return name;
  return binary.getName(types.get(binary.getPointee(variable)).element);
}

//===- Operands.cpp - The numbers behind spirv ops ------------------------===//

#include "Operands.h"
#include "DialectFacts.h"
#include "Readers/SPIRV/Instructions/SPIRVTranslator.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;

bool gpu_validation::isSPIRVOp(Operation *op) {
  return isa_and_present<spirv::SPIRVDialect>(op->getDialect());
}

Operation *gpu_validation::getSPIRVModule(Operation *function) {
  return dyn_cast_if_present<spirv::ModuleOp>(function->getParentOp());
}

std::pair<uint32_t, uint32_t>
gpu_validation::getSPIRVOpcode(OperationName name) {
  if (!isa_and_present<spirv::SPIRVDialect>(name.getDialect()))
    return {0, 0};
  // The dialect puts the vendor or the instruction set first.
  auto [prefix, rest] = name.stripDialect().split('.');
  if (prefix == "GL")
    return {llvm::to_underlying(spirv::Opcode::OpExtInst),
            readers::findGLSLInstruction(rest)};
  std::optional<spirv::Opcode> opcode =
      spirv::symbolizeOpcode(("Op" + rest + prefix).str());
  return {opcode ? llvm::to_underlying(*opcode) : 0, 0};
}

SmallVector<uint32_t> gpu_validation::getScopesAndSemantics(Operation *op) {
  SmallVector<uint32_t> numbers;
  for (StringRef name : {"execution_scope", "memory_scope"})
    if (auto scope = getEnumerator<spirv::ScopeAttr>(op, name))
      numbers.push_back(*scope);
  for (StringRef name : {"memory_semantics", "semantics", "equal_semantics",
                         "unequal_semantics"})
    if (auto bits = getEnumerator<spirv::MemorySemanticsAttr>(op, name))
      numbers.push_back(*bits);
  if (auto layout = getEnumerator<spirv::CooperativeMatrixLayoutKHRAttr>(
          op, "matrix_layout"))
    numbers.push_back(*layout);
  return numbers;
}

SmallVector<uint32_t> gpu_validation::getLiterals(Operation *op) {
  SmallVector<uint32_t> literals;
  for (StringRef name : {"indices", "components"})
    if (auto array = dyn_cast_if_present<ArrayAttr>(
            op->getInherentAttr(name).value_or(nullptr)))
      for (const APInt &value : array.getAsValueRange<IntegerAttr>())
        literals.push_back(value.getZExtValue());
  if (auto kind =
          getEnumerator<spirv::GroupOperationAttr>(op, "group_operation"))
    literals.push_back(*kind);
  if (auto mask = getEnumerator<spirv::ImageOperandsAttr>(op, "image_operands"))
    literals.push_back(*mask);
  return literals;
}

size_t gpu_validation::getScopePosition(Operation *op) {
  // They follow a pointer and the matrix that is stored, and lead otherwise.
  if (isa<spirv::KHRCooperativeMatrixStoreOp>(op))
    return 2;
  return op->getNumOperands() != 0 &&
         isa<spirv::PointerType>(op->getOperand(0).getType());
}

Operation *gpu_validation::getSPIRVGlobal(Operation *op,
                                          SymbolTableCollection &symbols) {
  auto address = dyn_cast_if_present<spirv::AddressOfOp>(op);
  if (!address)
    return nullptr;
  return symbols.lookupNearestSymbolFrom<spirv::GlobalVariableOp>(
      op, address.getVariableAttr());
}

std::optional<uint32_t> gpu_validation::getSPIRVBuiltIn(Operation *global) {
  // The attribute goes by either name.
  for (StringRef name : {"built_in", "builtin"})
    if (auto value = global->getAttrOfType<StringAttr>(name))
      if (std::optional<spirv::BuiltIn> builtIn =
              spirv::symbolizeBuiltIn(value))
        return llvm::to_underlying(*builtIn);
  return std::nullopt;
}

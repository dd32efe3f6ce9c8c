//===- SPIRVGlobals.cpp - Global variables of the spirv dialect -----------===//

#include "SPIRVFacts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::BuiltIn;

bool gpu_validation::isSPIRVOp(Operation *op) {
  return isa_and_present<spirv::SPIRVDialect>(op->getDialect());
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
      if (std::optional<BuiltIn> builtIn = spirv::symbolizeBuiltIn(value))
        return llvm::to_underlying(*builtIn);
  return std::nullopt;
}
